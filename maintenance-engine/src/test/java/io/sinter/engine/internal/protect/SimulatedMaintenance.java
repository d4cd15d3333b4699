package io.sinter.engine.internal.protect;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.cleanup.Cleanups;
import io.sinter.engine.internal.columnar.ColumnarMerger;
import io.sinter.engine.internal.columnar.FileMerger;
import io.sinter.engine.internal.job.JobRunner;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.ownership.CrossTableReferences;
import io.sinter.engine.internal.ownership.DeletionProtection;
import io.sinter.engine.internal.ownership.MemoryDeletionQueue;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.publish.CommitGate;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.MemoryRunJournal;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.publish.RunJournal;
import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.engine.internal.rewrite.StagedWork;
import io.sinter.engine.internal.storage.LocalIO;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.rest.RESTCatalog;

/** Sinter's runs in a simulation, and the expiry that users run themselves. */
final class SimulatedMaintenance {
  private static final List<RunType> COMPACTIONS =
      List.of(RunType.LITE, RunType.LITE, RunType.MEDIUM, RunType.FULL, RunType.FULL);

  private static final List<RunType> CLEANUPS =
      List.of(
          RunType.EXPIRE, RunType.EXPIRE, RunType.ORPHANS, RunType.RETENTION, RunType.MANIFESTS);

  private static final FileMerger MERGER = new ColumnarMerger(1, 256 << 20);

  private final Simulation simulation;
  private final Random random;

  SimulatedMaintenance(Simulation simulation) {
    this.simulation = simulation;
    this.random = simulation.random;
  }

  void start(long seed) {
    // After a compaction this job seldom has work, so some seeds start it at once.
    if (seed % 34 >= 25) {
      simulation.scheduler.add(new Worker("manifests", List.of(RunType.MANIFESTS), 2));
    }
    simulation.scheduler.add(new Worker("maintenance", COMPACTIONS, 4));
    if (random.nextBoolean()) {
      simulation.scheduler.add(new Worker("cleanup", CLEANUPS, 3));
    }
    // A split cluster has two leaders, and no lock between them.
    if (random.nextInt(4) == 0) {
      simulation.scheduler.add(new Worker("second maintenance", COMPACTIONS, 2));
    }
    if (random.nextInt(3) == 0) {
      simulation.scheduler.add(() -> occasionally(this::expireAsUsersDo));
    }
    if (random.nextInt(8) == 0) {
      simulation.scheduler.add(() -> occasionally(this::loseRowMaps));
    }
  }

  private void occasionally(Runnable event) {
    for (int step = 0; step < 24; step++) {
      simulation.scheduler.pause();
      if (random.nextInt(10) == 0) {
        event.run();
      }
    }
  }

  private void expireAsUsersDo() {
    if (simulation.repostsInFlight == 0) {
      simulation.expireAsUsersDo(1 + random.nextInt(3));
      simulation.saw("stock expiry");
    }
  }

  private void loseRowMaps() {
    simulation.trace.add("the row maps age");
    simulation
        .host
        .receipts()
        .forEach(receipt -> receipt.rowMaps().forEach(simulation.host.io()::deleteFile));
  }

  private DeletionProtection protection() {
    Set<String> rowMaps = new HashSet<>();
    simulation.host.receipts().forEach(receipt -> rowMaps.addAll(receipt.rowMaps()));
    DeletionProtection protection =
        new DeletionProtection(List.of(), CrossTableReferences.NONE, List.of(), rowMaps, Set.of());
    for (RunJournal journal : simulation.host.journals) {
      protection = Cleanups.protecting(protection, journal);
    }
    return protection;
  }

  /**
   * Makes every file old, but for those of commits that clients have in progress, and adds an
   * orphan.
   */
  private void age() {
    Table table = simulation.table();
    Set<String> files = new HashSet<>(TableFiles.reachable(table));
    files.addAll(protection().claimed());
    try {
      files.add(
          java.nio.file.Files.createTempFile(
                  Path.of(table.location(), "data"), "orphan", ".parquet")
              .toString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    files.forEach(
        file ->
            new File(file)
                .setLastModified(Instant.now().minus(Duration.ofDays(10)).toEpochMilli()));
  }

  /** A node that does runs, dies in some of them, and resumes them from their journal. */
  private final class Worker implements Runnable, InProcessCatalog.Wire, RunProgress {
    private final String name;
    private final List<RunType> types;
    private final int runs;
    private final RESTCatalog catalog = simulation.upstream.client(this, LocalIO.class);
    private final MemoryRunJournal journal = simulation.host.newJournal();
    private final CleanupContext cleanup =
        new CleanupContext(new MemoryDeletionQueue(), SimulatedMaintenance.this::protection);
    private List<StagedWork> publishing = List.of();

    Worker(String name, List<RunType> types, int runs) {
      this.types = types;
      this.name = name;
      this.runs = runs;
    }

    @Override
    public void run() {
      for (int done = 0; done < runs; done++) {
        try {
          run(types.get(random.nextInt(types.size())));
        } catch (Simulation.Death e) {
          log("dies");
          simulation.saw("death of a worker");
        }
        simulation.afterDeletingFiles();
      }
    }

    private void run(RunType type) {
      if (type == RunType.ORPHANS) {
        age();
      }
      Table table = catalog.loadTable(Simulation.NAME);
      RunContext context =
          RunContext.standalone().withJournal(journal).withProgress(this).withGate(this::publish);
      JobRequest request = new JobRequest(type, Policy.of(table), true);
      Outcome outcome = new JobRunner(MERGER).run(table, request, cleanup, context);
      simulation.saw(type + " " + outcome.status());
      log("%s ends as %s: %s".formatted(type, outcome.status(), outcome.reason()));
      if (outcome.status() == Outcome.Status.FAILED) {
        assertThat(outcome.reason())
            .as("why a run failed")
            .containsPattern(
                "outcome|No reply came|too busy|kept changing|Failed to open|does not exist|No such file");
      }
    }

    private void publish(CommitGate.Attempt attempt) {
      simulation.scheduler.linger();
      mayDie();
      publishing = journal.pending();
      CommitGate.NONE.commit(attempt);
    }

    @Override
    public void beforeLoad() {
      simulation.scheduler.pause();
    }

    @Override
    public CatalogResponse commit(List<CommitRequest> commits, boolean transaction) {
      mayDie();
      if (commits.get(0).snapshots().isEmpty()) {
        return simulation.repostsInFlight > 0
            ? CatalogResponse.error(409, "CommitFailedException", "Not now.")
            : simulation.send(name, commits, () -> simulation.obstacles++);
      } else if (commits.get(0).json().findValuesAsText("action").contains("remove-snapshots")) {
        // Expiry removes a snapshot and adds it again, to take its parent away.
        return simulation.send(
            name,
            commits,
            () -> {
              simulation.obstacles++;
              simulation.saw("new root");
            });
      }
      long id = commits.get(0).snapshots().get(0).id();
      CommitReceipt receipt =
          journal.openReceipts().stream()
              .filter(open -> open.snapshotId() == id)
              .findAny()
              .orElseThrow();
      List<StagedWork> work =
          publishing.stream().filter(staged -> receipt.staged().contains(staged.id())).toList();
      CatalogResponse answer = simulation.send(name, commits, () -> landed(receipt, work));
      mayDie();
      return answer;
    }

    private void landed(CommitReceipt receipt, List<StagedWork> work) {
      assertThat(work)
          .as("the work in a commit, all of which must have been planned on an ancestor")
          .allMatch(
              staged ->
                  simulation.model.descends(receipt.parentId(), staged.origin().snapshotId()));
      if (receipt.effect() == CommitReceipt.Effect.REMOVES_ROWS) {
        Set<ExpectedRows.Version> left =
            Rows.located(simulation.table()).stream()
                .map(ExpectedRows.Version::of)
                .collect(Collectors.toSet());
        simulation.model.change(
            SnapshotRef.MAIN_BRANCH,
            row -> ExpectedRows.Version.isOld(row.id()) && !left.contains(row),
            List.of());
      }
      if (!receipt.branchMoves().isEmpty()) {
        simulation.model.forgetUnpublishedRowIds();
        simulation.saw("branch moved");
      }
      if (receipt.carriedOver() > 0) {
        simulation.saw("carry-over");
      }
      if (receipt.files().stream().anyMatch(file -> file.contains("-by"))) {
        simulation.saw(receipt.carriedOver() > 0 ? "carry-over onto a sort" : "sort");
      }
      if (work.stream().anyMatch(StagedWork.Converted.class::isInstance)) {
        simulation.saw("conversion");
      }
    }

    private void mayDie() {
      if (simulation.fault(25)) {
        throw new Simulation.Death();
      }
    }

    @Override
    public void log(String line) {
      simulation.trace.add(name + ": " + line);
    }

    @Override
    public void sleep(Duration time) {
      simulation.scheduler.pause();
    }
  }
}
