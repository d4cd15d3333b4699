package io.sinter.engine.internal.plan;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.policy.Units;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;

/**
 * The groups that let delete files go, beside a batch's rewrites.
 *
 * @param files the batch's selection, with the files that those groups read
 */
record DeleteRemovalPlan(SnapshotFiles files, List<FileGroup> groups) {
  /** {@code unreadableIn} tells the files of a selection whose equality deletes must stay. */
  static DeleteRemovalPlan of(
      SnapshotFiles batch,
      List<DeleteFile> leaving,
      Set<String> rewritten,
      Function<SnapshotFiles, Predicate<DataFile>> unreadableIn,
      SkippedWork skipped) {
    // One commit must convert a delete for all of its files, so this cannot be done in slices.
    int limit = 2 * batch.batchFiles();
    List<DeleteFile> all = leaving.stream().filter(DeleteIndex::isEquality).toList();
    List<DeleteFile> scoped =
        all.stream().filter(file -> !DeleteIndex.isGlobal(batch.table(), file.specId())).toList();
    List<DeleteFile> equalities = List.of();
    SnapshotFiles files = batch;
    for (List<DeleteFile> choice :
        scoped.size() < all.size() ? List.of(all, scoped) : List.of(all)) {
      Optional<SnapshotFiles> withTargets = batch.withTargetsOf(choice, limit);
      if (withTargets.isPresent()) {
        files = withTargets.get();
        equalities = choice;
        break;
      }
    }
    if (equalities.size() < all.size()) {
      skipped.overLimit(
          ("%s may apply to more than %d data files, which is more than this heap can convert at"
                  + " once. Run Full, or give Sinter a larger heap.")
              .formatted(
                  Units.plural(all.size() - equalities.size(), "equality-delete file"), limit));
    }
    List<FileGroup> groups = conversions(files, equalities, rewritten, unreadableIn.apply(files));
    DeleteIndex index = files.deletes();
    if (!equalities.stream().allMatch(index::hasTargets)
        || !leaving.stream().filter(not(DeleteIndex::isEquality)).allMatch(index::hasTargets)) {
      groups.add(FileGroup.of(FileGroup.Kind.SWEEP, List.of()));
    }
    return new DeleteRemovalPlan(files, groups);
  }

  /** Every file that stays and that one of the equality deletes applies to, in any partition. */
  private static List<FileGroup> conversions(
      SnapshotFiles files,
      List<DeleteFile> leaving,
      Set<String> rewritten,
      Predicate<DataFile> isUnreadable) {
    DeleteIndex equalities =
        files
            .deletes()
            .forDeletes(leaving)
            .forDataFiles(file -> !rewritten.contains(file.location()));
    DeleteIndex stuck =
        equalities.forDataFiles(
            file ->
                isUnreadable.test(file)
                    || UnsupportedFeatures.whyNotRewritable(files, file).isPresent());
    DeleteIndex convertible =
        equalities.forDeletes(leaving.stream().filter(not(stuck::hasTargets)).toList());
    List<FileGroup> groups = new ArrayList<>();
    files.dataFiles().stream()
        .filter(
            file ->
                !rewritten.contains(file.location())
                    && !convertible.equalityDeletesOf(file).isEmpty())
        .collect(groupingBy(PartitionId::of, LinkedHashMap::new, toList()))
        .values()
        .forEach(partition -> groups.add(FileGroup.of(FileGroup.Kind.CONVERT, partition)));
    return groups;
  }
}
