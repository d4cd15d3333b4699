package io.sinter.engine.internal.protect;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.TestWarehouse;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.storage.LocalIO;
import io.sinter.testing.TableFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/**
 * One table, on which writers of each kind, maintenance, rollback and expiry take turns at scan,
 * reload, send, reply and publish, while replies get lost and nodes die. After every step the table
 * must hold the model's rows.
 */
final class Simulation {
  static final TableIdentifier NAME = TableIdentifier.of("test", "simulated");

  static final Schema SCHEMA =
      TypeUtil.join(
          TestWarehouse.SCHEMA,
          new Schema(Types.NestedField.optional(4, "day", Types.DateType.get())));

  /** A node of Sinter stops where it stands. */
  static final class Death extends Error {}

  /** What a run has turned on. */
  enum Feature {
    READABLE_VIEW,
    REBASED_APPENDS
  }

  /** A fault that a run plants between Sinter and the catalog, to show that it would be found. */
  enum Fault {
    NONE,
    /** The view's keeper reads another commit's deleted keys in the place of one commit's. */
    VIEW_READS_WRONG_KEYS,
    /** The catalog gets a batch without its last append. */
    BATCH_LOSES_AN_APPEND,
    /** Sinter does not see a streaming writer's offset. */
    OFFSET_IS_OVERLOOKED
  }

  final Set<Feature> features;
  final Fault planted;
  final SimulatedAppendQueue appends = new SimulatedAppendQueue(this);

  /** Accepted appends, and all other changes that can rightly keep an append from being rebased. */
  int appendsLanded;

  int obstacles;
  int specChanges;

  final Random random;
  final SeededScheduler scheduler;
  final ExpectedRows model = new ExpectedRows();
  final FakeCommitHost host = new FakeCommitHost();
  final InProcessCatalog upstream;
  final int version;
  final List<String> trace = new ArrayList<>();

  /** How often each thing of interest happened, so that a run can show what it covered. */
  final Map<String, Integer> seen;

  /** Accepted commits that were not Sinter's own. */
  int writersCommits;

  /**
   * Commits that are being posted twice, whose snapshots no real expiry would be quick enough for.
   */
  int repostsInFlight;

  private final boolean faulty;
  private boolean writerSplitPuffinFile;
  private boolean changed;
  private boolean filesDeleted;

  private Simulation(
      long seed,
      InProcessCatalog upstream,
      Map<String, Integer> seen,
      Set<Feature> features,
      Fault planted) {
    this.features = features;
    this.planted = planted;
    host.rebasesAppends = features.contains(Feature.REBASED_APPENDS);
    this.random = new Random(new SplittableRandom(seed).nextLong());
    this.scheduler = new SeededScheduler(random, this::verify);
    this.upstream = upstream;
    this.seen = seen;
    this.version = random.nextInt(10) == 0 ? 1 : 2 + random.nextInt(2);
    this.faulty = random.nextInt(3) > 0;
  }

  static void run(
      long seed, Path folder, Map<String, Integer> seen, Set<Feature> features, Fault planted)
      throws IOException {
    try (InProcessCatalog upstream =
        new InProcessCatalog(java.nio.file.Files.createDirectories(folder))) {
      Simulation simulation = new Simulation(seed, upstream, seen, features, planted);
      try {
        simulation.run(seed);
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError(
            "Seed %d (format version %d) failed: %s%n%s"
                .formatted(
                    seed, simulation.version, e.getMessage(), String.join("\n", simulation.trace)),
            e);
      }
    } finally {
      new LocalIO().deletePrefix(folder.toString());
    }
  }

  private void run(long seed) {
    Map<String, String> properties = new HashMap<>();
    properties.put("format-version", String.valueOf(version));
    properties.put("commit.retry.num-retries", random.nextBoolean() ? "0" : "3");
    properties.put("commit.retry.min-wait-ms", "1");
    properties.put("commit.manifest.min-count-to-merge", random.nextBoolean() ? "2" : "100");
    properties.put(PolicyKeys.MAX_WAIT.property(), "0s");
    properties.put(PolicyKeys.DELETE_DELAY.property(), "0s");
    properties.put("sinter.expire.older-than", "0s");
    properties.put("sinter.expire.retain-last", String.valueOf(1 + random.nextInt(3)));
    properties.put("sinter.orphans.max-share", "100%");
    properties.put("sinter.retention.column", "day");
    properties.put("sinter.retention.keep", "30d");
    // The smaller size leaves Lite files on which to turn equality deletes into positions.
    properties.put(PolicyKeys.SMALL_FILE_SIZE.property(), random.nextBoolean() ? "1KB" : "1MB");
    if (seed % 3 == 2) {
      properties.put(PolicyKeys.LAYOUT.property(), "zorder(text, day)");
    }
    upstream
        .backend()
        .buildTable(NAME, SCHEMA)
        .withPartitionSpec(
            random.nextBoolean() ? TestWarehouse.BY_PART : PartitionSpec.unpartitioned())
        .withSortOrder(
            seed % 3 == 1 ? SortOrder.builderFor(SCHEMA).desc("id").build() : SortOrder.unsorted())
        .withProperties(properties)
        .create();
    new SimulatedWriters(this).start();
    new SimulatedMaintenance(this).start(seed);
    SimulatedView view = new SimulatedView(this);
    if (features.contains(Feature.READABLE_VIEW)) {
      view.start();
    }
    scheduler.run();
    view.finish();
    expireAsUsersDo(1);
    verify();
    host.incidents.forEach(event -> saw(event.name()));
  }

  /** The table as it is now, read past all wires. */
  Table table() {
    return upstream.backend().loadTable(NAME);
  }

  void saw(String event) {
    seen.merge(event, 1, Integer::sum);
  }

  boolean fault(int oneIn) {
    return faulty && random.nextInt(oneIn) == 0;
  }

  /** With Iceberg's own clean-up of files, unless a writer has made that unsafe by itself. */
  void expireAsUsersDo(int retainLast) {
    trace.add("stock expiry");
    table()
        .expireSnapshots()
        .expireOlderThan(Long.MAX_VALUE)
        .retainLast(retainLast)
        .cleanupLevel(
            writerSplitPuffinFile
                ? ExpireSnapshots.CleanupLevel.METADATA_ONLY
                : ExpireSnapshots.CleanupLevel.ALL)
        .commit();
    writersCommits++;
    obstacles++;
    afterDeletingFiles();
  }

  /** Stock expiry deletes a Puffin file for one removed vector, whoever removed it. */
  void afterUntouchedCommit() {
    if (version == 3) {
      Table table = table();
      Set<String> live = TableFiles.locations(TableFiles.deletes(table));
      SnapshotChanges.builderFor(table)
          .build()
          .removedDeleteFiles()
          .forEach(file -> writerSplitPuffinFile |= live.contains(file.location()));
    }
  }

  void afterDeletingFiles() {
    changed = true;
    filesDeleted = true;
  }

  /** Sends a commit over a network that may lose or delay it, or lose its reply. */
  CatalogResponse send(String who, List<CommitRequest> commits, Runnable accepted) {
    scheduler.linger();
    if (fault(25)) {
      trace.add(who + ": no answer, and the commit may come late");
      if (random.nextBoolean()) {
        scheduler.add(() -> apply(who + ", late", commits, accepted));
      }
      return CatalogResponse.UNKNOWN;
    }
    CatalogResponse answer = apply(who, commits, accepted);
    scheduler.pause();
    if (fault(15)) {
      trace.add(who + ": the reply is lost");
      return CatalogResponse.UNKNOWN;
    }
    return answer;
  }

  CatalogResponse apply(String who, List<CommitRequest> commits, Runnable accepted) {
    CatalogResponse answer = upstream.commit(commits, false);
    trace.add(
        "%s: %d %s"
            .formatted(who, answer.status(), answer.json().path("error").path("message").asText()));
    if (answer.ok()) {
      accepted.run();
      model.observe(table());
      changed = true;
    }
    return answer;
  }

  private void verify() {
    if (changed) {
      Table table = table();
      model.verify(table, filesDeleted);
      if (filesDeleted) {
        assertThat(TableFiles.missing(table)).as("missing files").isEmpty();
      }
      changed = false;
      filesDeleted = false;
    }
  }
}
