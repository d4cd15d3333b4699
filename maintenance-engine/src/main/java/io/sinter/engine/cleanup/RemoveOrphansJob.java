package io.sinter.engine.cleanup;

import io.sinter.engine.Outcome;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.job.Job;
import io.sinter.engine.job.JobContext;
import io.sinter.engine.plan.JobPlan;
import io.sinter.engine.plan.Removals;
import io.sinter.engine.policy.JobDescriptor;
import io.sinter.engine.policy.Key;
import io.sinter.engine.policy.Keys;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.policy.Values;
import io.sinter.engine.publish.Progress;
import io.sinter.engine.reach.Footprint;
import io.sinter.engine.reach.ReachableFiles;
import io.sinter.engine.reach.SizedFile;
import io.sinter.engine.storage.FrozenTable;
import io.sinter.engine.storage.Locations;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.util.LocationUtil;

/** Finds the old files in a table's location that nothing needs, and enters them in the ledger. */
public final class RemoveOrphansJob implements Job {
  static final Key<Duration> OLDER_THAN =
      new Key<>("orphans.older-than", Duration.class, RemoveOrphansJob::parseAge, "3d");
  static final Key<Integer> MAX_SHARE =
      new Key<>("orphans.max-share", Integer.class, RemoveOrphansJob::parsePercent, "50%");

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
        "Removes old files that no snapshot names.",
        Set.of(JobDescriptor.Effect.DELETES_FILES),
        false,
        "15 3 * * *",
        List.of(OLDER_THAN, MAX_SHARE),
        List.of(
            new JobDescriptor.Input(
                OLDER_THAN.name(), "Orphans older than", "Longer than any write, such as 3d")));
  }

  @Override
  public JobPlan plan(JobContext context) {
    return Sweep.planAfter(findOrphans(context, context.now()), context);
  }

  @Override
  public Outcome run(JobContext context) {
    new Expiry(context).finishEarlier();
    return Sweep.runAfter(queueOrphans(context), context);
  }

  private static Outcome queueOrphans(JobContext context) {
    Removals confirmed = context.request().confirmed();
    Progress progress = context.progress();
    Instant now = context.now();
    JobPlan plan = findOrphans(context, now);
    plan.warnings().forEach(progress::log);
    if (!plan.hasWork()) {
      return plan.outcome();
    }
    List<SizedFile> files =
        confirmed == null
            ? plan.files()
            : ConfirmedLedger.among(plan.files(), confirmed.files(), progress::log);
    if (files.isEmpty()) {
      return Outcome.skipped(
          ReasonCode.NO_WORK, "None of the orphans is in the plan. Preview again to remove them.");
    }
    progress.checkpoint();
    context
        .custody()
        .ledger()
        .add(files, now.plus(context.request().policy().get(Keys.DELETE_DELAY)));
    progress.log("Found " + SizedFile.describe(files) + " that nothing needs.");
    return Outcome.success(JobPlan.counts("files", files.size(), "bytes", SizedFile.bytes(files)));
  }

  private static JobPlan findOrphans(JobContext context, Instant now) {
    Table table = context.table();
    Policy policy = context.request().policy();
    Progress progress = context.progress();
    Protection protection = context.custody().protection().get();
    FrozenTable head = FrozenTable.reload(table);
    String location = Locations.canonical(head.location());
    Territory territory = new Territory(location, protection.neighbours());
    Optional<JobPlan> obstacle = obstacle(head, territory, protection);
    if (obstacle.isPresent()) {
      return obstacle.get();
    }
    ReachableFiles live = ReachableFiles.empty(head, progress::checkpoint).add(head.metadata());
    Provenance provenance = new Provenance(head, protection.references().history());
    Inventory inventory = new Inventory(head, territory, provenance, live, policy, now);
    FlinkManifests flink =
        new FlinkManifests(head.metadata(), now.minus(policy.get(Keys.MARKER_LIMIT)));
    list(
        context,
        head.location(),
        file -> {
          inventory.take(file);
          flink.notice(file);
        });
    Stream.of(FlinkManifests.LOCATION, TableProperties.WRITE_METADATA_LOCATION)
        .map(head.properties()::get)
        .filter(folder -> folder != null && !folder.isBlank())
        .forEach(folder -> list(context, folder, flink::notice));
    LongSet unlisted = live.likenessesNotIn(inventory.listed, location);
    Set<String> pending = flink.needed(head.io());
    TableMetadata latest = FrozenTable.reload(table).metadata();
    live.add(latest);

    UnloggedMetadata unlogged =
        new UnloggedMetadata(
            head, inventory.unlogged, protection.references(), progress::checkpoint);
    List<String> warnings =
        new ArrayList<>(unlogged.addStrangersTo(live, head.io(), inventory::isOld));
    warnings.addAll(whatIsLeftAlone(head, territory, provenance, inventory));
    if (inventory.candidates.size() == Inventory.MAX_CANDIDATES) {
      warnings.add("A run takes a million files at most. The next one finds the rest.");
    }
    inventory.candidates.removeIf(
        file -> {
          String path = Locations.canonical(file.location());
          return pending.contains(path) || live.contains(path);
        });
    for (SizedFile file : inventory.candidates) {
      if (unlisted.contains(Locations.likeness(file.location()))) {
        return JobPlan.refused(
            "The table needs a file named like "
                + file.location()
                + " under a spelling that Sinter does not know, and they may be the same. Nothing is deleted. `sinter verify` checks the table's files.");
      }
    }
    JobPlan plan = judge(policy, head, protection, live, inventory, warnings);
    return plan.files().isEmpty()
        ? plan
        : protection
            .references()
            .doubt()
            .or(
                () ->
                    question(
                        context,
                        inventory,
                        unlogged.aheadOf(latest, inventory::isOld),
                        plan.files()))
            .map(plan::refuse)
            .orElse(plan);
  }

  private static List<String> whatIsLeftAlone(
      FrozenTable head, Territory territory, Provenance provenance, Inventory inventory) {
    List<String> warnings = new ArrayList<>();
    territory
        .enclaves()
        .forEach(
            (folder, owner) ->
                warnings.add(
                    "Leaving " + folder + " alone because it is a location of " + owner + "."));
    Footprint.current(head.location(), head.properties()).stream()
        .skip(1)
        .filter(folder -> !provenance.isInOwnFolder(Locations.canonical(folder)))
        .distinct()
        .forEach(
            folder ->
                warnings.add(
                    "Leaving %s alone because a property only points at it. Expiry frees the table's own files there."
                        .formatted(folder)));
    if (inventory.unclaimedFiles > 0) {
      warnings.add(
          "Leaving %s in %s that lie outside data and metadata, or were there before the table."
              .formatted(
                  SizedFile.describe(inventory.unclaimedFiles, inventory.unclaimedBytes),
                  head.location()));
    }
    return warnings;
  }

  private static JobPlan judge(
      Policy policy,
      FrozenTable head,
      Protection protection,
      ReachableFiles live,
      Inventory inventory,
      List<String> warnings) {
    List<Footprint> neighbours = new ArrayList<>(protection.neighbours());
    neighbours.addAll(inventory.strangers);
    Safeguard.Verdict verdict =
        new Safeguard(
                head,
                new Protection(
                    neighbours,
                    protection.references(),
                    protection.warehouses(),
                    protection.claimed(),
                    protection.plannedOn()),
                live)
            .judge(inventory.candidates);
    warnings.addAll(verdict.warnings());
    List<SizedFile> files = verdict.free();
    files.sort(Comparator.comparing(SizedFile::location));
    Duration age = policy.get(OLDER_THAN);
    if (age.compareTo(Duration.ofDays(1)) < 0) {
      warnings.add(
          "The files of a write that has gone on for over "
              + Values.formatDuration(age)
              + " look like orphans.");
    }
    return new JobPlan(
        files.isEmpty() ? ReasonCode.NO_WORK : null,
        files.isEmpty()
            ? "No orphan is older than " + Values.formatDuration(age) + "."
            : "Would delete " + SizedFile.describe(files) + " that nothing needs.",
        JobPlan.counts("files", files.size(), "bytes", SizedFile.bytes(files)),
        files,
        warnings);
  }

  private static Optional<JobPlan> obstacle(
      FrozenTable head, Territory territory, Protection protection) {
    Optional<String> reason = Safeguard.obstacle(head);
    if (reason.isPresent()) {
      return Optional.of(JobPlan.nothing(ReasonCode.UNSUPPORTED, reason.get()));
    }
    String path = Locations.resolved(head.location());
    if (Locations.isTop(path)
        || protection.warehouses().stream()
            .anyMatch(root -> Locations.isWithin(Locations.resolved(root), path))) {
      return Optional.of(
          JobPlan.refused(
              "The table's location "
                  + head.location()
                  + " is the root of a bucket, a warehouse or a namespace, where Sinter cannot tell whose a file is."));
    }
    if (!(head.io() instanceof SupportsPrefixOperations)) {
      return Optional.of(
          JobPlan.refused(
              "The table's io-impl, " + head.io().getClass().getName() + ", cannot list files."));
    }
    return territory
        .sharer()
        .map(
            owner ->
                JobPlan.nothing(
                    ReasonCode.UNSUPPORTED,
                    "The table's location "
                        + head.location()
                        + " is shared with "
                        + owner
                        + ", so no orphan there is deleted. That lasts until one of them is dropped, or has moved and keeps no metadata there."));
  }

  /** What a person must confirm. Files that expiry has entered in the ledger are accounted for. */
  private static Optional<String> question(
      JobContext context, Inventory inventory, Optional<String> ahead, List<SizedFile> files) {
    Policy policy = context.request().policy();
    int limit = policy.get(MAX_SHARE);
    String wayOut =
        " Nothing is deleted. Check the preview, and if it is right, run again with --max-share 100%.";
    // The other catalog's files are not the owner's to give away by a property.
    boolean waived =
        limit == 100 && policy.setting(MAX_SHARE).filter(Policy.Setting::isOfRun).isPresent();
    if (ahead.isPresent() && !waived) {
      return Optional.of(
          ahead.get()
              + " is ahead of the table's metadata, so another catalog may be writing here."
              + wayOut);
    }
    if (limit == 100) {
      return Optional.empty();
    }
    LongSet waiting = waiting(context.custody().ledger());
    List<SizedFile> unexplained =
        files.stream()
            .filter(
                file -> {
                  String path = Locations.canonical(file.location());
                  return inventory.isContent(path) && !waiting.contains(Locations.hash(path));
                })
            .toList();
    long bytes = SizedFile.bytes(unexplained);
    boolean many = unexplained.size() > FEW_FILES || bytes > FEW_BYTES;
    if (many
        && (100.0 * unexplained.size() / inventory.contentFiles > limit
            || 100.0 * bytes / inventory.contentBytes > limit)) {
      return Optional.of(
          "%s of the %s beside the metadata look like orphans, which is over the share of %d%%.%s"
              .formatted(
                  SizedFile.describe(unexplained),
                  SizedFile.describe(inventory.contentFiles, inventory.contentBytes),
                  limit,
                  wayOut));
    }
    return Optional.empty();
  }

  private static LongSet waiting(Ledger ledger) {
    LongSet waiting = new LongOpenHashSet();
    Instant ever = Instant.ofEpochMilli(Long.MAX_VALUE);
    for (List<SizedFile> page = ledger.due(ever, "", PAGE);
        !page.isEmpty();
        page = ledger.due(ever, page.get(page.size() - 1).location(), PAGE)) {
      page.forEach(file -> waiting.add(Locations.hash(Locations.canonical(file.location()))));
    }
    return waiting;
  }

  private static void list(JobContext context, String folder, Consumer<FileInfo> visitor) {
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
    Duration age = Values.duration(text);
    if (age.isZero()) {
      throw Values.unreadable(
          text,
          "a safe age",
          "Files that are being written look like orphans, so use an age above the longest write, such as 3d.");
    }
    return age;
  }

  private static int parsePercent(String text) {
    Matcher percent = Pattern.compile("(100|\\d{1,2}) ?%").matcher(text.strip());
    if (!percent.matches()) {
      throw Values.unreadable(text, "a share", "Use 0% to 100%.");
    }
    return Integer.parseInt(percent.group(1));
  }
}
