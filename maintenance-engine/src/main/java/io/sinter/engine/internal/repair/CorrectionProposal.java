package io.sinter.engine.internal.repair;

import io.sinter.engine.internal.deletes.DeleteFileWriter;
import io.sinter.engine.internal.files.LiveManifestEntries;
import io.sinter.engine.internal.files.ManifestCacheKey;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.SnapshotProposal;
import io.sinter.engine.internal.snapshot.ManifestEntryWriter;
import io.sinter.engine.internal.snapshot.SnapshotEdit;
import io.sinter.engine.internal.snapshot.SnapshotWriter;
import io.sinter.engine.internal.snapshot.UnsupportedManifests;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;

/**
 * Writes the manifests with wrong entries again, as a {@code replace}. A corrected entry stays an
 * existing one, with its sequence numbers and the snapshot that added it. Were it removed and
 * added, Iceberg's expiry would delete the live file, and incremental readers would read it twice.
 */
final class CorrectionProposal implements SnapshotProposal {
  private record Rewritten(List<ManifestFile> manifests, long corrected) {}

  private final FaultSurvey survey;
  private final JobContext context;
  private final Map<EntryKey, FileFault> wrong;
  private final Map<ManifestCacheKey, Rewritten> written = new HashMap<>();
  private long corrected;

  CorrectionProposal(FaultSurvey survey, JobContext context) {
    this.survey = survey;
    this.context = context;
    this.wrong = new HashMap<>(survey.faults());
    wrong.values().removeIf(fault -> fault.kind() != FileFault.Kind.ENTRY);
  }

  long corrected() {
    return corrected;
  }

  @Override
  public Optional<Draft> draftOn(
      SnapshotFiles head, SnapshotWriter writer, DeleteFileWriter deletes) {
    FrozenTable table = head.table();
    IdentityHashMap<ManifestFile, SnapshotFiles.Listed> listings =
        head.listingsOf(wrong.keySet().stream().map(key -> key.file().location()).toList());
    List<ManifestFile> manifests = new ArrayList<>();
    corrected = 0;
    for (ManifestFile manifest : head.manifests()) {
      SnapshotFiles.Listed listed = listings.get(manifest);
      if (survey.resizedManifests().containsKey(manifest.path())
          || (listed != null
              && listed.files().stream().map(EntryKey::of).anyMatch(wrong::containsKey))) {
        Rewritten copy =
            written.computeIfAbsent(
                ManifestCacheKey.of(table, manifest),
                key -> rewrite(table, manifest, writer.snapshotId()));
        manifests.addAll(copy.manifests());
        corrected += copy.corrected();
      } else {
        manifests.add(manifest);
      }
    }
    if (corrected == 0) {
      return Optional.empty();
    }
    Snapshot snapshot =
        writer.write(
            table,
            SnapshotRef.MAIN_BRANCH,
            DataOperations.REPLACE,
            manifests,
            context.snapshotProperties());
    return Optional.of(
        new Draft(
            SnapshotTotals.recount(head, snapshot),
            new SnapshotEdit(),
            CommitReceipt.Effect.KEEPS_ROWS,
            List.of(),
            List.of(),
            0));
  }

  private Rewritten rewrite(FrozenTable table, ManifestFile manifest, long snapshotId) {
    Optional<String> obstacle = UnsupportedManifests.whyNotRewritable(table, manifest);
    if (obstacle.isPresent()) {
      throw new IllegalStateException(obstacle.get());
    }
    AtomicLong count =
        new AtomicLong(survey.resizedManifests().containsKey(manifest.path()) ? 1 : 0);
    List<ManifestFile> manifests =
        ManifestEntryWriter.write(
            table,
            manifest.content(),
            manifest.partitionSpecId(),
            snapshotId,
            new OutputFiles(table, context.runContext().journal()::recordNewFile),
            entries ->
                LiveManifestEntries.forEachLiveEntry(
                    table,
                    manifest,
                    (file, addedBy) -> {
                      FileFault fault = wrong.get(EntryKey.of(file));
                      if (fault == null) {
                        entries.existing(file, addedBy);
                      } else {
                        entries.existingAs(
                            file, CorrectedEntries.corrected(table, file, fault), addedBy);
                        count.incrementAndGet();
                      }
                    }));
    return new Rewritten(manifests, count.get());
  }
}
