package io.sinter.engine.internal.cleanup;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.job.Job;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.ownership.DeletionProtection;
import io.sinter.engine.internal.ownership.DeletionQueue;
import io.sinter.engine.internal.ownership.FileProvenance;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.PlannedRemovals;
import io.sinter.engine.internal.policy.JobDescriptor;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKey;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.SettingInForce;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.engine.internal.reachable.ReachableFiles;
import io.sinter.engine.internal.reachable.TableFolders;
import io.sinter.engine.internal.storage.BulkDeletion;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Locations;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.util.LocationUtil;

/** Finds the old files in a table's location that nothing needs, and queues them for deletion. */
public final class RemoveOrphansJob implements Job {
  static final PolicyKey<Duration> OLDER_THAN =
      new PolicyKey<>("orphans.older-than", Duration.class, RemoveOrphansJob::parseAge, "3d");
  static final PolicyKey<Integer> MAX_SHARE =
      new PolicyKey<>("orphans.max-share", Integer.class, RemoveOrphansJob::parsePercent, "50%");

  /** Below both of these, no share is implausible: one failed write can outweigh a small table. */
  private static final int FEW_FILES = 20;

  private static final long FEW_BYTES = 1L << 30;
  private static final int PAGE = 10_000;

  @Override
  public JobDescriptor descriptor() {
    return new JobDescriptor(
        RunType.ORPHANS,
        "Orphans",
        "Remove orphans",
        "Removes old files that no snapshot references.",
        Set.of(JobDescriptor.Effect.DELETES_FILES),
        false,
        "15 3 * * *",
        List.of(OLDER_THAN, MAX_SHARE),
        List.of(
            new JobDescriptor.Input(
                OLDER_THAN.name(), "Orphans older than", "Longer than any write, such as 3d"),
            new JobDescriptor.Input(
                MAX_SHARE.name(),
                "Max share",
                "orphans.max-share: the most of the table that may go, such as 50%")));
  }

  @Override
  public List<SettingInForce> settingsInForce(Policy policy) {
    return SettingInForce.of(policy, descriptor().keys(), PolicyKeys.DELETE_DELAY);
  }

  @Override
  public JobPlan plan(JobContext context) {
    Instant now = context.now();
    FoundOrphans found =
        FoundOrphans.of(
            findOrphans(context, now), context.cleanup().queue(), dueTime(context, now));
    return FileDeleter.addToPlan(found.plan(), found.hastened(), context);
  }

  @Override
  public Optional<JobPlan> findObstacle(JobContext context) {
    FrozenTable head = FrozenTable.of(context.table());
    DeletionProtection protection = context.cleanup().protection().forPlanning();
    String location = Locations.canonical(head.location());
    return checkPreconditions(
        head, new DeletableLocations(location, protection.neighbours()), protection);
  }

  @Override
  public Outcome run(JobContext context) {
    new SnapshotExpiry(context).finishInterrupted();
    return FileDeleter.deleteAfterJob(queueOrphans(context), context);
  }

  private static Outcome queueOrphans(JobContext context) {
    PlannedRemovals confirmed = context.request().confirmed();
    RunProgress progress = context.progress();
    Instant now = context.now();
    Instant due = dueTime(context, now);
    DeletionQueue queue = context.cleanup().queue();
    FoundOrphans found = FoundOrphans.of(findOrphans(context, now), queue, due);
    JobPlan plan = found.plan();
    plan.warnings().forEach(progress::log);
    if (!plan.hasWork() && found.hastened().isEmpty()) {
      return plan.outcome();
    }
    List<SizedFile> files =
        confirmed == null ? plan.files() : confirmed.filterConfirmed(plan.files(), progress::log);
    List<SizedFile> hastened =
        found.hastened().stream()
            .filter(file -> confirmed == null || confirmed.files().contains(file.location()))
            .toList();
    if (files.isEmpty() && hastened.isEmpty()) {
      return Outcome.skipped(
          ReasonCode.NO_WORK,
          "The confirmed plan includes none of the orphans. Preview again to remove them.");
    }
    progress.checkpoint();
    queue.add(Stream.concat(files.stream(), hastened.stream()).toList(), due);
    progress.log("Found " + Units.describe(files) + " that nothing references.");
    if (!hastened.isEmpty()) {
      progress.log("Shortened the wait of " + Units.describe(hastened) + " in the deletion queue.");
    }
    return Outcome.success(FoundOrphans.counts(files));
  }

  private static Instant dueTime(JobContext context, Instant now) {
    return now.plus(context.request().policy().get(PolicyKeys.DELETE_DELAY));
  }

  private static JobPlan findOrphans(JobContext context, Instant now) {
    Table table = context.table();
    Policy policy = context.request().policy();
    RunProgress progress = context.progress();
    DeletionProtection protection = context.cleanup().protection().forPlanning();
    FrozenTable head = FrozenTable.reload(table);
    String location = Locations.canonical(head.location());
    DeletableLocations deletable = new DeletableLocations(location, protection.neighbours());
    Optional<JobPlan> obstacle = checkPreconditions(head, deletable, protection);
    if (obstacle.isPresent()) {
      return obstacle.get();
    }
    ReachableFiles live = ReachableFiles.empty(head, progress::checkpoint).add(head.metadata());
    FileProvenance provenance = new FileProvenance(head, protection.references().folderHistory());
    OrphanScan scan = new OrphanScan(head, deletable, provenance, live, policy, now);
    FlinkManifests flink =
        new FlinkManifests(head.metadata(), now.minus(policy.get(PolicyKeys.MARKER_LIMIT)));
    list(
        context,
        head.location(),
        file -> {
          scan.accept(file);
          flink.addIfPending(file);
        });
    Stream.of(FlinkManifests.LOCATION, TableProperties.WRITE_METADATA_LOCATION)
        .map(head.properties()::get)
        .filter(folder -> folder != null && !folder.isBlank())
        .forEach(folder -> list(context, folder, flink::addIfPending));
    LongSet unlisted = live.nameHashesNotIn(scan.listed, location);
    Set<String> pending = flink.neededLocations(head.io());
    TableMetadata latest = FrozenTable.reload(table).metadata();
    live.add(latest);

    UnloggedMetadata unlogged =
        new UnloggedMetadata(head, scan.unlogged, protection.references(), progress::checkpoint);
    List<String> warnings =
        new ArrayList<>(unlogged.addUnlistedTablesTo(live, head.io(), scan::isOld));
    warnings.addAll(describeExclusions(head, deletable, provenance, scan));
    if (scan.candidates.size() == OrphanScan.MAX_CANDIDATES) {
      warnings.add("One run handles at most a million orphans. The next run finds the rest.");
    }
    scan.candidates.removeIf(
        file -> {
          String path = Locations.canonical(file.location());
          return pending.contains(path) || live.contains(path);
        });
    for (SizedFile file : scan.candidates) {
      if (unlisted.contains(Locations.nameHash(file.location()))) {
        return JobPlan.refused(
            "The table references a file with the same name as "
                + file.location()
                + ", at a path that the listing did not return. They may be the same file, so nothing is deleted. Verify the table to check its files.");
      }
    }
    JobPlan plan = decide(policy, head, protection, live, scan, warnings);
    if (plan.files().isEmpty()) {
      return plan;
    }
    Supplier<Optional<String>> doubt =
        () ->
            confirmationNeeded(
                context, scan, unlogged.findNewerVersion(latest, scan::isOld), plan.files());
    return protection.references().whyIncomplete().or(doubt).map(plan::refuse).orElse(plan);
  }

  private static List<String> describeExclusions(
      FrozenTable head, DeletableLocations deletable, FileProvenance provenance, OrphanScan scan) {
    List<String> warnings = new ArrayList<>();
    deletable
        .nestedFolders()
        .forEach(
            (folder, owner) ->
                warnings.add(
                    "Leaving " + folder + " alone because it is a location of " + owner + "."));
    TableFolders.currentFolders(head.location(), head.properties()).stream()
        .skip(1)
        .filter(folder -> !provenance.isInStandardFolder(Locations.canonical(folder)))
        .distinct()
        .forEach(
            folder ->
                warnings.add(
                    "Leaving %s alone because only a table property links it to the table. Expiry still deletes the table's own files there."
                        .formatted(folder)));
    if (scan.unclaimedFiles > 0) {
      warnings.add(
          "Leaving %s in %s that are outside the table's standard directories, or were there before the table."
              .formatted(
                  Units.describe(scan.unclaimedFiles, scan.unclaimedBytes), head.location()));
    }
    return warnings;
  }

  private static JobPlan decide(
      Policy policy,
      FrozenTable head,
      DeletionProtection protection,
      ReachableFiles live,
      OrphanScan scan,
      List<String> warnings) {
    List<TableFolders> neighbours = new ArrayList<>(protection.neighbours());
    neighbours.addAll(scan.unlisted);
    DeletionCheck.Verdict verdict =
        new DeletionCheck(head, protection.withNeighbours(neighbours), live).check(scan.candidates);
    warnings.addAll(verdict.warnings());
    List<SizedFile> files = verdict.free();
    files.sort(Comparator.comparing(SizedFile::location));
    Duration age = policy.get(OLDER_THAN);
    if (age.compareTo(Duration.ofDays(1)) < 0) {
      warnings.add(
          "A write that takes longer than "
              + Units.formatDuration(age)
              + " can lose its files, because they look like orphans.");
    }
    return new JobPlan(
        files.isEmpty() ? ReasonCode.NO_WORK : null,
        files.isEmpty()
            ? "No orphan is older than " + Units.formatDuration(age) + "."
            : FoundOrphans.describe(files),
        FoundOrphans.counts(files),
        files,
        warnings);
  }

  private static Optional<JobPlan> checkPreconditions(
      FrozenTable head, DeletableLocations deletable, DeletionProtection protection) {
    Optional<String> reason =
        DeletionCheck.whyNoDeletion(head)
            .or(
                () ->
                    BulkDeletion.whyForbidden(head.io(), head.location())
                        .map("Sinter removes no orphans because %s."::formatted));
    if (reason.isPresent()) {
      return Optional.of(JobPlan.noWork(ReasonCode.UNSUPPORTED, reason.get()));
    }
    String path = Locations.resolved(head.location());
    if (Locations.isRoot(path)
        || protection.warehouses().stream()
            .anyMatch(root -> Locations.isWithin(Locations.resolved(root), path))) {
      return Optional.of(
          JobPlan.refused(
              "The table's location "
                  + head.location()
                  + " is the root of a bucket, a warehouse or a namespace, where Sinter cannot tell which table owns a file."));
    }
    if (!(head.io() instanceof SupportsPrefixOperations)) {
      return Optional.of(
          JobPlan.refused(
              "The table's io-impl, " + head.io().getClass().getName() + ", cannot list files."));
    }
    String shared = "The table's location " + head.location() + " is shared with ";
    String advice =
        ", so no orphan there is deleted. Drop one of them, or move it and all its metadata elsewhere.";
    return deletable
        .sharedWith()
        .map(owner -> JobPlan.noWork(ReasonCode.UNSUPPORTED, shared + owner + advice));
  }

  /** What a person must confirm. Files that expiry has queued for deletion are accounted for. */
  private static Optional<String> confirmationNeeded(
      JobContext context, OrphanScan scan, Optional<String> ahead, List<SizedFile> files) {
    Policy policy = context.request().policy();
    int limit = policy.get(MAX_SHARE);
    String wayOut =
        " Nothing is deleted. Check the preview, and if it is right, set orphans.max-share to 100% for one run.";
    // The other catalog's files are not the owner's to give away by a property.
    boolean waived =
        limit == 100 && policy.setting(MAX_SHARE).filter(Policy.Entry::isOfRun).isPresent();
    if (ahead.isPresent() && !waived) {
      return Optional.of(
          ahead.get()
              + " is newer than the table's current metadata, so another catalog may be writing here."
              + wayOut);
    }
    if (limit == 100) {
      return Optional.empty();
    }
    LongSet waiting = FoundOrphans.waiting(context.cleanup().queue());
    List<SizedFile> unexplained =
        files.stream()
            .filter(
                file -> {
                  String path = Locations.canonical(file.location());
                  return scan.isContent(path) && !waiting.contains(Locations.hash(path));
                })
            .toList();
    long bytes = Units.totalBytes(unexplained);
    boolean many = unexplained.size() > FEW_FILES || bytes > FEW_BYTES;
    if (many
        && (100.0 * unexplained.size() / scan.contentFiles > limit
            || 100.0 * bytes / scan.contentBytes > limit)) {
      return Optional.of(
          "%s of the %s outside the metadata directory look like orphans, which is over the limit of %d%%.%s"
              .formatted(
                  Units.describe(unexplained),
                  Units.describe(scan.contentFiles, scan.contentBytes),
                  limit,
                  wayOut));
    }
    return Optional.empty();
  }

  static void list(JobContext context, String folder, Consumer<FileInfo> visitor) {
    long seen = 0;
    // Without the slash, an object store would list the folders of "orders_2" along with "orders".
    for (FileInfo file :
        ((SupportsPrefixOperations) context.table().io())
            .listPrefix(LocationUtil.stripTrailingSlash(folder) + "/")) {
      if (seen++ % PAGE == 0) {
        context.progress().checkpoint();
      }
      visitor.accept(file);
    }
  }

  private static Duration parseAge(String text) {
    Duration age = Units.parseDuration(text);
    if (age.isZero()) {
      throw Units.unreadable(
          text,
          "a safe age",
          "Files that are being written look like orphans, so use an age above the longest write, such as 3d.");
    }
    return age;
  }

  private static int parsePercent(String text) {
    Matcher percent = Pattern.compile("(100|\\d{1,2}) ?%").matcher(text.strip());
    if (!percent.matches()) {
      throw Units.unreadable(text, "a percentage", "Use 0% to 100%.");
    }
    return Integer.parseInt(percent.group(1));
  }
}
