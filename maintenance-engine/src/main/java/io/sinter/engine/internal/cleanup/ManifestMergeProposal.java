package io.sinter.engine.internal.cleanup;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.deletes.DeleteFileWriter;
import io.sinter.engine.internal.files.ManifestCacheKey;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.SnapshotProposal;
import io.sinter.engine.internal.snapshot.ManifestMerger;
import io.sinter.engine.internal.snapshot.SnapshotEdit;
import io.sinter.engine.internal.snapshot.SnapshotWriter;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;

/** Replaces batches of small manifests with merged ones. */
final class ManifestMergeProposal implements SnapshotProposal {

  private final List<List<ManifestFile>> batches;
  private final JobContext context;
  private final Map<List<ManifestCacheKey>, List<ManifestFile>> written = new HashMap<>();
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
  public Optional<SnapshotProposal.Draft> draftOn(
      SnapshotFiles head, SnapshotWriter writer, DeleteFileWriter deletes) {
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
              batch.stream().map(manifest -> ManifestCacheKey.of(current, manifest)).toList(),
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
        new SnapshotProposal.Draft(
            writer.write(
                current, SnapshotRef.MAIN_BRANCH, DataOperations.REPLACE, manifests, summary),
            new SnapshotEdit(),
            CommitReceipt.Effect.KEEPS_ROWS,
            List.of(),
            List.of(),
            0));
  }

  private List<ManifestFile> merge(FrozenTable current, List<ManifestFile> batch, long snapshotId) {
    OutputFiles files = new OutputFiles(current, context.runContext().journal()::recordNewFile);
    return new ManifestMerger(current, snapshotId, files, context.progress()::checkpoint)
        .merge(batch);
  }
}
