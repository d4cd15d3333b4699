package io.sinter.engine.internal.repair;

import static io.sinter.engine.internal.repair.RepairJob.spell;
import static java.util.Objects.requireNonNull;

import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.FileId;
import io.sinter.engine.internal.files.PositionDeleteReader;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.plan.PlannedRemovals;
import io.sinter.engine.internal.plan.UnpublishedWork;
import io.sinter.engine.internal.policy.PolicyKey;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.rewrite.RefusedFileException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * What to do on one head about the faults of a survey. Those of files that it lacks are ignored.
 */
final class RepairPlan {
  private static final int MAX_NAMED = 20;

  private final SnapshotFiles head;
  private final FaultSurvey survey;
  private final JobRequest request;
  private final Optional<String> whyRowsMustStay;
  private final List<String> notes = new ArrayList<>();

  /** Why each file stays as it is, by location. */
  private final Map<String, String> left = new TreeMap<>();

  private long corrections;
  private Losses losses = Losses.NONE;

  private RepairPlan(SnapshotFiles head, FaultSurvey survey, JobRequest request) {
    this.head = head;
    this.survey = survey;
    this.request = request;
    this.whyRowsMustStay = UnpublishedWork.of(head.table()).whyRowsMustStay();
  }

  static RepairPlan of(SnapshotFiles head, FaultSurvey survey, JobRequest request) {
    RepairPlan plan = new RepairPlan(head, survey, request);
    if (survey.manifests().isEmpty()) {
      plan.planFiles();
    } else {
      plan.planManifests();
    }
    plan.checkLosses();
    return plan;
  }

  long corrections() {
    return corrections;
  }

  Losses losses() {
    return losses;
  }

  Collection<String> left() {
    return left.values();
  }

  String describeLeft() {
    String first = left().iterator().next();
    return left.size() == 1
        ? first
        : "%s The repair leaves %s too."
            .formatted(first, Units.plural(left.size() - 1, "other file"));
  }

  JobPlan preview(Instant now) {
    List<String> steps = new ArrayList<>();
    if (corrections > 0) {
      steps.add("correct the size or row count of " + Units.plural(corrections, "file"));
    }
    if (!losses.isEmpty()) {
      steps.add(losses.describe());
    }
    if (steps.isEmpty() && left.isEmpty()) {
      String only = request.policy().get(RepairJob.ONLY);
      return survey.checked() == 0 && !only.isEmpty()
          ? JobPlan.refused(
              "No file of the current snapshot has a location that starts with " + only + ".")
          : JobPlan.noWork(
              ReasonCode.NO_WORK,
              "Checked %s of the current snapshot, and found nothing to repair.%s"
                  .formatted(
                      Units.plural(survey.checked(), "file"),
                      isSet(RepairJob.DEEP)
                          ? ""
                          : " Only " + spell(RepairJob.DEEP) + " reads every page."));
    }
    List<String> warnings = new ArrayList<>(first(left()));
    warnings.addAll(first(notes));
    if (survey.partial()) {
      warnings.add("This is one batch, and further files may need repair.");
    }
    Map<String, Long> counts = JobPlan.counts("corrected", corrections, "left", left.size());
    counts.putAll(losses.counts());
    if (steps.isEmpty()) {
      warnings.remove(0);
      return new JobPlan(ReasonCode.REFUSED, describeLeft(), counts, List.of(), warnings);
    }
    String consent =
        losses.isEmpty() ? "" : " Only a run that confirms this plan removes anything.";
    return new JobPlan(
        null,
        "Would " + String.join(", and ", steps) + "." + consent,
        counts,
        losses.locations(),
        warnings,
        JobPlan.Rewrites.NONE,
        JobPlan.Expiring.NONE,
        losses.toPlanRows(now));
  }

  private static List<String> first(Collection<String> lines) {
    return Stream.concat(
            lines.stream().limit(MAX_NAMED),
            lines.size() > MAX_NAMED
                ? Stream.of("... and " + (lines.size() - MAX_NAMED) + " more like these.")
                : Stream.empty())
        .toList();
  }

  private void planManifests() {
    List<ManifestFile> lost = new ArrayList<>();
    long rows = 0;
    long deletes = 0;
    for (ManifestFile manifest : allManifests()) {
      FileFault fault = survey.manifests().get(manifest.path());
      if (fault == null) {
        continue;
      }
      boolean data = manifest.content() == ManifestContent.DATA;
      Long added = manifest.addedRowsCount();
      Long existing = manifest.existingRowsCount();
      String problem = "The manifest " + manifest.path() + " " + fault.text() + ". ";
      String wayOut =
          "Restore it, or roll the table back to before snapshot " + manifest.snapshotId();
      if (!fault.isLoss()) {
        left.put(manifest.path(), problem + "Sinter removes nothing that it cannot examine.");
      } else if (added == null || existing == null) {
        left.put(manifest.path(), problem + wayOut + ". Nothing says how many rows it lists.");
      } else if (!isSet(RepairJob.DROP_DAMAGED) || (!data && !isSet(RepairJob.UNDELETE))) {
        left.put(
            manifest.path(),
            "%s%s, or give up its %s with %s%s."
                .formatted(
                    problem,
                    wayOut,
                    Units.plural(added + existing, data ? "row" : "delete"),
                    spell(RepairJob.DROP_DAMAGED),
                    data ? "" : " and " + spell(RepairJob.UNDELETE)));
      } else if (isConfirmed(manifest.path(), problem)) {
        lost.add(manifest);
        rows += data ? added + existing : 0;
        deletes += data ? 0 : added + existing;
        notes.add(problem + "The files that it lists may still exist, and become orphans.");
      }
    }
    // A snapshot that still had a lost manifest could not be read either.
    if (left.isEmpty() && !lost.isEmpty()) {
      boolean exact =
          allManifests().stream().allMatch(one -> one.content() == ManifestContent.DATA);
      losses = new Losses(List.of(), List.of(), lost, rows, exact || rows == 0, deletes);
    }
  }

  private List<ManifestFile> allManifests() {
    return requireNonNull(head.snapshot()).allManifests(head.table().io());
  }

  private void planFiles() {
    for (ManifestFile manifest : head.manifests()) {
      if (survey.resizedManifests().containsKey(manifest.path())) {
        corrections++;
        notes.add("The manifest " + manifest.path() + " has another size than its list records.");
      }
    }
    SnapshotFiles files =
        head.select(survey.faults().keySet().stream().map(key -> key.file().location()).toList());
    List<DataFile> data = files.dataFiles().stream().filter(this::decide).toList();
    DeleteIndex all = files.deletes();
    Set<FileId> lost = new HashSet<>(FileId.of(data));
    lost.addAll(FileId.of(all.all().stream().filter(this::decide).toList()));
    DeleteIndex staying = all.forDataFiles(file -> !lost.contains(FileId.of(file)));
    Set<FileId> dead =
        FileId.of(
            staying.removable(
                file ->
                    (lost.contains(FileId.of(file))
                            || (!DeleteIndex.isEquality(file)
                                && isSound(file)
                                && all.hasTargets(file)))
                        && !staying.hasTargets(file)));
    for (DeleteFile file : all.all()) {
      if (lost.contains(FileId.of(file))
          && !dead.contains(FileId.of(file))
          && !isSet(RepairJob.UNDELETE)) {
        leave(
            file,
            "To remove this delete file brings back the rows of %s. Restore it, or accept that with %s."
                .formatted(Units.plural(file.recordCount(), "delete"), spell(RepairJob.UNDELETE)));
      }
    }
    // The vectors of a Puffin file leave it together, so one that has to stay keeps the others.
    List<DeleteFile> leaving =
        all.all().stream().filter(file -> !left.containsKey(file.location())).toList();
    List<DeleteFile> deletes =
        leaving.stream().filter(file -> lost.contains(FileId.of(file))).toList();
    List<DeleteFile> unneeded =
        leaving.stream()
            .filter(file -> dead.contains(FileId.of(file)) && !lost.contains(FileId.of(file)))
            .toList();
    long undone =
        deletes.stream()
            .filter(file -> !dead.contains(FileId.of(file)))
            .mapToLong(file -> Math.max(1, file.recordCount()))
            .sum();
    List<ContentFile<?>> gone =
        Stream.<ContentFile<?>>concat(data.stream(), deletes.stream()).toList();
    gone.stream().map(this::describeLoss).distinct().forEach(notes::add);
    LiveRows rows = countLiveRows(data, all);
    losses = new Losses(gone, unneeded, List.of(), rows.most(), rows.exact(), undone);
  }

  /** Notes what becomes of an entry. True if it is lost, and may go. */
  private boolean decide(ContentFile<?> file) {
    FileFault fault = survey.faults().get(EntryKey.of(file));
    if (fault == null) {
      return false;
    }
    String directory = FaultSurvey.directoryOf(head.table(), file.location());
    if (fault.kind() == FileFault.Kind.ENTRY) {
      corrections++;
      notes.add(
          problem(file)
              + "The repair corrects its entry."
              + (CorrectedEntries.needsNewRowIds(file, fault)
                  ? " Its rows get new row ids, since too few were set aside for them."
                  : ""));
    } else if (!fault.isLoss()) {
      leave(file, "Sinter removes no file that it cannot examine.");
    } else if (fault.kind() != FileFault.Kind.MISSING && !isSet(RepairJob.DROP_DAMAGED)) {
      leave(file, "Restore it, or give it up with " + spell(RepairJob.DROP_DAMAGED) + ".");
    } else if (survey.deserted().contains(directory) && !isSet(RepairJob.ALLOW_ALL_MISSING)) {
      leave(
          file,
          "Sinter finds none of the table's files in %s, which suggests a wrong mount, endpoint or bucket. If they are really gone, add %s."
              .formatted(directory, spell(RepairJob.ALLOW_ALL_MISSING)));
    } else {
      return isConfirmed(file.location(), problem(file));
    }
    return false;
  }

  private boolean isConfirmed(String location, String problem) {
    PlannedRemovals confirmed = request.confirmed();
    if (confirmed != null && !confirmed.files().contains(location)) {
      left.put(
          location,
          problem + whyRowsMustStay.orElse("The preview did not show it. Preview again."));
      return false;
    }
    return true;
  }

  private void checkLosses() {
    PlannedRemovals confirmed = request.confirmed();
    Optional<String> obstacle =
        confirmed != null && losses.exceeds(confirmed.rows())
            ? Optional.of(
                "The repair would now %s, which is more than the preview showed. Preview again."
                    .formatted(losses.describe()))
            : whyRowsMustStay;
    if (obstacle.isPresent()) {
      losses
          .locations()
          .forEach(
              file ->
                  left.put(
                      file.location(), file.location() + " stays in the table. " + obstacle.get()));
      losses = Losses.NONE;
    }
  }

  private boolean isSound(DeleteFile file) {
    return !survey.faults().containsKey(EntryKey.of(file));
  }

  private record LiveRows(long most, boolean exact) {}

  private LiveRows countLiveRows(List<DataFile> data, DeleteIndex deletes) {
    List<RefusedFileException> unread = new ArrayList<>();
    Map<String, RoaringBitmap> deleted =
        PositionDeleteReader.readAll(
            head.table(),
            data,
            file -> deletes.positionDeletesOf(file).stream().filter(this::isSound).toList(),
            unread::add);
    long rows = 0;
    boolean exact = unread.isEmpty();
    for (DataFile file : data) {
      rows +=
          Math.max(
              0,
              file.recordCount()
                  - requireNonNull(deleted.get(file.location())).getLongCardinality());
      exact &=
          deletes.equalityDeletesOf(file).isEmpty()
              && deletes.positionDeletesOf(file).stream().allMatch(this::isSound);
    }
    return new LiveRows(rows, exact);
  }

  private String describeLoss(ContentFile<?> file) {
    boolean exists = faultOf(file).kind() != FileFault.Kind.MISSING;
    return problem(file)
        + "It is listed with "
        + Units.plural(file.recordCount(), file instanceof DataFile ? "row" : "delete")
        + "."
        + (exists ? " Copy it first if you want to salvage it, since expiry will delete it." : "");
  }

  private void leave(ContentFile<?> file, String wayOut) {
    left.putIfAbsent(file.location(), problem(file) + wayOut);
  }

  private String problem(ContentFile<?> file) {
    return file.location() + " " + faultOf(file).text() + ". ";
  }

  private FileFault faultOf(ContentFile<?> file) {
    return requireNonNull(survey.faults().get(EntryKey.of(file)));
  }

  private boolean isSet(PolicyKey<Boolean> flag) {
    return request.policy().get(flag);
  }
}
