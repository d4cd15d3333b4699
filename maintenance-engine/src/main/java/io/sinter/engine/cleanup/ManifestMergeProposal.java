package io.sinter.engine.cleanup;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.deletes.PositionDeleteFiles;
import io.sinter.engine.job.JobContext;
import io.sinter.engine.layout.Layout;
import io.sinter.engine.layout.ManifestKey;
import io.sinter.engine.layout.Manifests;
import io.sinter.engine.plan.JobPlan;
import io.sinter.engine.publish.Proposal;
import io.sinter.engine.publish.Receipt;
import io.sinter.engine.snapshot.Edit;
import io.sinter.engine.snapshot.ManifestEntries;
import io.sinter.engine.snapshot.SnapshotWriter;
import io.sinter.engine.storage.FrozenTable;
import io.sinter.engine.storage.NewFiles;
import io.sinter.engine.storage.Parallel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.types.Comparators;

/** Replaces batches of small manifests with merged ones. */
final class ManifestMergeProposal implements Proposal {
  private record Entry(ContentFile<?> file, long addedBy) {}

  private final List<List<ManifestFile>> batches;
  private final JobContext context;
  private final Map<List<ManifestKey>, List<ManifestFile>> written = new HashMap<>();
  private Map<String, Long> counts = Map.of();
  private boolean overtaken;

  ManifestMergeProposal(List<List<ManifestFile>> batches, JobContext context) {
    this.batches = batches;
    this.context = context;
  }

  Map<String, Long> counts() {
    return counts;
  }

  /** Whether a writer replaced a manifest of some batch. */
  boolean wasOvertaken() {
    return overtaken;
  }

  /** Swaps each batch of which the head still has every manifest. */
  @Override
  public Optional<Proposal.Draft> against(
      Layout head, SnapshotWriter writer, PositionDeleteFiles deletes) {
    FrozenTable current = head.table();
    Map<String, List<ManifestFile>> byPath =
        head.manifests().stream().collect(Collectors.groupingBy(ManifestFile::path));
    Map<String, List<ManifestFile>> swaps = new HashMap<>();
    for (List<ManifestFile> planned : batches) {
      if (!planned.stream()
          .allMatch(manifest -> byPath.getOrDefault(manifest.path(), List.of()).size() == 1)) {
        overtaken = true;
        continue;
      }
      // The head's copies, since the first commit after an upgrade to version 3 gives them row ids.
      List<ManifestFile> batch =
          planned.stream()
              .map(manifest -> requireNonNull(byPath.get(manifest.path())).get(0))
              .toList();
      List<ManifestFile> merged =
          written.computeIfAbsent(
              batch.stream().map(manifest -> ManifestKey.of(current, manifest)).toList(),
              key -> merge(current, batch, writer.snapshotId()));
      if (merged.size() < batch.size()) {
        batch.forEach(manifest -> swaps.put(manifest.path(), List.of()));
        swaps.put(batch.get(0).path(), merged);
      }
    }
    if (swaps.isEmpty()) {
      return Optional.empty();
    }
    List<ManifestFile> manifests =
        head.manifests().stream()
            .flatMap(manifest -> swaps.getOrDefault(manifest.path(), List.of(manifest)).stream())
            .toList();
    int created = swaps.values().stream().mapToInt(List::size).sum();
    counts = JobPlan.counts("manifests", swaps.size(), "new-manifests", created);
    Map<String, String> summary = new HashMap<>(context.snapshotProperties());
    summary.put(SnapshotSummary.CREATED_MANIFESTS_COUNT, String.valueOf(created));
    summary.put(SnapshotSummary.REPLACED_MANIFESTS_COUNT, String.valueOf(swaps.size()));
    summary.put(SnapshotSummary.KEPT_MANIFESTS_COUNT, String.valueOf(manifests.size() - created));
    return Optional.of(
        new Proposal.Draft(
            writer.write(
                current, SnapshotRef.MAIN_BRANCH, DataOperations.REPLACE, manifests, summary),
            new Edit(),
            Receipt.Effect.KEEPS_ROWS,
            List.of(),
            List.of(),
            0));
  }

  private List<ManifestFile> merge(FrozenTable current, List<ManifestFile> batch, long snapshotId) {
    List<ManifestFile> oldestFirst = new ArrayList<>(batch);
    Collections.reverse(oldestFirst);
    List<Entry> entries = new ArrayList<>();
    Parallel.map(oldestFirst, manifest -> read(current, manifest)).forEach(entries::addAll);
    int specId = batch.get(0).partitionSpecId();
    entries.sort(
        Comparator.comparing(
            (Entry entry) -> entry.file().partition(),
            Comparators.forType(current.spec(specId).partitionType())));
    return ManifestEntries.write(
        current,
        batch.get(0).content(),
        specId,
        snapshotId,
        new NewFiles(current, context.around().journal()::creating),
        out -> entries.forEach(entry -> out.existing(entry.file(), entry.addedBy())));
  }

  private List<Entry> read(FrozenTable current, ManifestFile manifest) {
    context.progress().checkpoint();
    List<Entry> entries = new ArrayList<>();
    Manifests.forEachLiveEntry(
        current,
        manifest,
        (file, addedBy) -> entries.add(new Entry((ContentFile<?>) file.copy(), addedBy)));
    return entries;
  }
}
