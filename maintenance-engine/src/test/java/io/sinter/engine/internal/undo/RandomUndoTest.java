package io.sinter.engine.internal.undo;

import static io.sinter.engine.Compactions.interruptedBy;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.cleanup.Cleanups;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.PastRuns;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.testing.Seeds;
import io.sinter.testing.TableFiles;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Try more seeds with {@code -Dseeds=500}, or one with {@code -Dfirst-seed=N -Dseeds=1}. */
@Tag("slow")
class RandomUndoTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  /** Parts of the reasons that these histories may give for not undoing a run. */
  private static final String[] REASONS = {
    "has undone the run already",
    "nothing to restore",
    "which undid the earlier run",
    "has expired",
    "has removed or rewritten",
    "row maps",
    "row ids",
    "used for upserts",
    "might have matched",
    "in another partition spec"
  };

  /** A retention has {@code removed} rows, and a compaction has {@code replaced} files. */
  private record Run(
      String id, ModelledTable.@Nullable Removed removed, Collection<List<String>> replaced) {}

  private final List<String> story = new ArrayList<>();
  private final List<Run> done = new ArrayList<>();
  private Random random;
  private Table table;
  private ModelledTable model;
  private RecordedRuns runs;

  /**
   * If nothing else rewrites files, few undos are refused, and long chains of commits are reversed.
   */
  private boolean onlyCompactions;

  static LongStream seeds() {
    return Seeds.range(2, 6);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void undoIsExactOrChangesNothing(long seed) {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    table =
        WAREHOUSE.table(
            List.of(2, 3, 1, 2, 3).get(Math.floorMod(seed, 5)),
            RecordedRuns.SCHEMA,
            PartitionSpec.unpartitioned());
    onlyCompactions = seed % 2 == 1;
    model = new ModelledTable(table, random, !onlyCompactions, story::add);
    runs = new RecordedRuns(table);
    try {
      if (random.nextBoolean()) {
        model.evolveSpec();
      }
      for (int step = 0; step < 30; step++) {
        take(step);
        model.assertMatchesModel();
      }
      table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
      assertThat(TableFiles.missing(table)).isEmpty();
      model.assertMatchesModel();
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError("Seed %d: %s%n%s".formatted(seed, e, String.join("\n", story)), e);
    }
  }

  private void take(int step) {
    switch (step < 3 ? -1 : random.nextInt(done.isEmpty() ? 14 : 20)) {
      case -1 -> model.append();
      case 0, 1 -> model.evolve();
      case 2, 3, 4, 5 -> compact();
      case 6, 7 -> {
        if (random.nextInt(4) == 0) {
          expire();
        } else if (onlyCompactions) {
          compact();
        } else {
          retain();
        }
      }
      case 14, 15, 16, 17, 18 -> undo();
      default -> model.write();
    }
  }

  private void compact() {
    RunType type = List.of(RunType.LITE, RunType.MEDIUM, RunType.FULL).get(random.nextInt(3));
    List<String> settings = new ArrayList<>(List.of("full.force-repartition", "true"));
    switch (random.nextInt(6)) {
      case 0, 1 -> settings.addAll(List.of("layout", "zorder(text,id)"));
      case 2 -> settings.addAll(List.of("small-file-size", "1KB"));
      case 3 -> settings.addAll(List.of("where", "id < " + random.nextInt(40)));
      default -> {}
    }
    Map<String, List<String>> replaced = model.layout();
    String id = start(type, random.nextInt(3) == 0, settings.toArray(String[]::new));
    if (id != null) {
      replaced.keySet().retainAll(filesReplacedBy(id));
      done.add(new Run(id, null, replaced.values()));
    }
  }

  private List<String> filesReplacedBy(String run) {
    table.refresh();
    List<String> files = new ArrayList<>();
    for (PastRuns.Commit commit : runs.commits().values()) {
      if (commit.runId().equals(run)) {
        SnapshotChanges.builderFor(table)
            .snapshot(table.snapshot(commit.snapshotId()))
            .build()
            .removedDataFiles()
            .forEach(file -> files.add(file.location()));
      }
    }
    return files;
  }

  private void retain() {
    int days = 5 + 10 * random.nextInt(3);
    String[] settings = {
      "retention.column", "day", "retention.keep", days + "d", "retention.allow-empty", "true"
    };
    boolean besideWriter = random.nextInt(3) == 0;
    String id = start(RunType.RETENTION, besideWriter, settings);
    // What a writer adds or moves meanwhile may be left for the next run.
    Set<String> kept = besideWriter ? rows() : Set.of();
    ModelledTable.Removed removed = model.removeOlderThan(days, kept::contains);
    if (id != null) {
      done.add(new Run(id, removed, List.of()));
    }
  }

  private Set<String> rows() {
    return model.layout().values().stream().flatMap(List::stream).collect(toSet());
  }

  /** Gives the run's id, or null if it has committed nothing. */
  private @Nullable String start(RunType type, boolean besideWriter, String... settings) {
    String id = type + "-" + story.size();
    story.add(id + " with " + List.of(settings));
    runs.batchFiles(random.nextInt(3) == 0 ? 2 : 1000);
    Outcome outcome = runs.run(id, type, writingIf(besideWriter), settings);
    story.add(outcome.status() + ": " + outcome.reason());
    runs.batchFiles(1000);
    assertThat(outcome.status()).isNotEqualTo(Outcome.Status.FAILED);
    return runs.commits().values().stream().anyMatch(commit -> commit.runId().equals(id))
        ? id
        : null;
  }

  private void expire() {
    int keep = random.nextInt(3, 12);
    switch (random.nextInt(3)) {
      case 0 -> {
        story.add("the row maps expire");
        runs.expireRowMaps();
      }
      case 1 -> {
        story.add("Iceberg keeps " + keep + " snapshots");
        table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(keep).commit();
      }
      default -> {
        story.add("Sinter keeps " + keep + " snapshots");
        Cleanups.of(table)
            .run(RunType.EXPIRE, "expire.older-than", "0s", "expire.retain-last", "" + keep);
      }
    }
  }

  private void undo() {
    Run run = done.get(Math.max(random.nextInt(done.size()), random.nextInt(done.size())));
    boolean consent = random.nextBoolean();
    story.add("undo " + run.id() + (consent ? " despite deletes" : ""));
    String[] settings = {"undo.despite-deletes", String.valueOf(consent)};
    boolean besideWriter = random.nextInt(3) == 0;
    JobPlan preview = runs.preview(run.id(), settings);
    Long previewed = preview.counts().get("rows");
    Outcome outcome = runs.undo(run.id(), writingIf(besideWriter), settings);
    story.add(outcome.status() + ": " + outcome.reason());
    if (outcome.status() != Outcome.Status.SUCCESS) {
      assertThat(outcome.reason()).containsAnyOf(REASONS);
      assertThat(besideWriter || previewed == null).as("the preview agrees").isTrue();
      return;
    }
    if (run.removed() != null) {
      assertThat(consent || !run.removed().missedByAWriter()).as("consent was asked").isTrue();
      if (!besideWriter) {
        assertThat(previewed).isEqualTo(run.removed().size());
      }
      model.restore(run.removed());
    }
    if (preview.warnings().stream().noneMatch(text -> text.contains("stay where they are"))) {
      assertHasFilesOf(run);
    }
    if (random.nextInt(4) > 0) {
      done.remove(run);
    }
  }

  private void assertHasFilesOf(Run run) {
    Collection<List<String>> layout = model.layout().values();
    for (List<String> file : run.replaced()) {
      List<String> left = file.stream().filter(model::isLive).toList();
      if (!left.isEmpty()) {
        assertThat(layout).contains(left);
      }
    }
  }

  private RunContext writingIf(boolean besideWriter) {
    return besideWriter
        ? interruptedBy(
            () -> {
              story.add("meanwhile:");
              model.write();
              model.assertMatchesModel();
            })
        : RunContext.standalone();
  }
}
