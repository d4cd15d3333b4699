package io.sinter.engine.internal.undo;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.sinter.engine.internal.deletes.EqualityDeleteMatcher;
import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.files.PositionDeleteReader;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.rewrite.MergeInput;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads which rows of data files are deleted, in the head or in an older snapshot.
 *
 * @param later the equality deletes since the run, which apply whether or not they are still live
 */
record DeletedRows(JobContext context, List<DeleteFile> later) {
  /** The rows that this snapshot deletes by position, for each selected file. */
  Map<String, RoaringBitmap> byPosition(SnapshotFiles files) {
    requireOwn(files.table(), files.dataFiles(), files.deletes()::positionDeletesOf);
    return PositionDeleteReader.readAll(
        files.table(), files.dataFiles(), files.deletes()::positionDeletesOf);
  }

  /** The rows that this snapshot, or a later one, deletes by key. */
  Map<String, RoaringBitmap> byKey(SnapshotFiles files, List<DataFile> wanted) {
    DeleteIndex deletes =
        files
            .deletes()
            .forDeletes(
                Stream.concat(
                        files.deletes().all().stream().filter(DeleteIndex::isEquality),
                        later.stream())
                    .toList());
    requireOwn(files.table(), wanted, deletes::equalityDeletesOf);
    EqualityDeleteMatcher matcher =
        context.merger().deleteMatcher(files.table(), context.progress()::checkpoint);
    Map<String, RoaringBitmap> matched = new HashMap<>();
    for (List<DataFile> partition : wanted.stream().collect(groupingBy(PartitionId::of)).values()) {
      matched.putAll(
          matcher.match(
              partition,
              deletes::equalityDeletesOf,
              refusal -> {
                throw refusal;
              }));
    }
    return matched;
  }

  /** Each selected file, with the rows that are deleted in either way. */
  List<MergeInput> of(SnapshotFiles files) {
    return of(files, files.dataFiles(), byPosition(files));
  }

  /** These files, with the given positions and the rows that are deleted by key. */
  List<MergeInput> of(
      SnapshotFiles files, List<DataFile> wanted, Map<String, RoaringBitmap> positions) {
    Map<String, RoaringBitmap> keys = byKey(files, wanted);
    return wanted.stream()
        .map(
            file ->
                new MergeInput(
                    file,
                    RoaringBitmap.or(
                        requireNonNull(positions.get(file.location())),
                        requireNonNull(keys.get(file.location())))))
        .toList();
  }

  long countLive(SnapshotFiles files) {
    return of(files).stream().mapToLong(MergeInput::liveRows).sum();
  }

  /** Retention drops a file without reading it, so the run has not vouched for all its inputs. */
  private void requireOwn(
      FrozenTable table, List<DataFile> files, Function<DataFile, List<DeleteFile>> deletesOf) {
    Set<String> read = new HashSet<>();
    for (DataFile file : files) {
      read.add(file.location());
      deletesOf.apply(file).forEach(deletes -> read.add(deletes.location()));
    }
    context
        .runContext()
        .ownership()
        .findForeignFiles(table, read)
        .forEach(
            (location, problem) -> {
              throw new UndoRefusedException("Cannot read " + location + ": " + problem + ".");
            });
  }
}
