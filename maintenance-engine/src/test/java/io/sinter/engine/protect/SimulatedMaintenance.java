package io.sinter.engine.protect;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.Compaction;
import io.sinter.engine.Outcome;
import io.sinter.engine.layout.Layouts;
import io.sinter.engine.plan.Request;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.publish.Gate;
import io.sinter.engine.publish.MemoryJournal;
import io.sinter.engine.publish.Progress;
import io.sinter.engine.publish.Receipt;
import io.sinter.engine.publish.Surroundings;
import io.sinter.engine.rewrite.RecordMerger;
import io.sinter.engine.rewrite.Staged;
import io.sinter.engine.storage.LocalIO;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.apache.iceberg.Table;
import org.apache.iceberg.rest.RESTCatalog;

/** Sinter's runs in a simulation, and the expiry that users run themselves. */
final class SimulatedMaintenance {
  private static final List<RunType> COMPACTIONS =
      List.of(RunType.LITE, RunType.LITE, RunType.MEDIUM, RunType.FULL, RunType.FULL);

  private final Simulation simulation;
  private final Random random;

  SimulatedMaintenance(Simulation simulation) {
    this.simulation = simulation;
    this.random = simulation.random;
  }

  void start() {
    simulation.baton.add(new Worker("maintenance", 4));
    // A split cluster has two leaders, and no lock between them.
    if (random.nextInt(4) == 0) {
      simulation.baton.add(new Worker("second maintenance", 2));
    }
    if (random.nextInt(3) == 0) {
      simulation.baton.add(() -> occasionally(this::expireAsUsersDo));
    }
    if (random.nextInt(8) == 0) {
      simulation.baton.add(() -> occasionally(this::loseRowMaps));
    }
  }

  private void occasionally(Runnable event) {
    for (int step = 0; step < 24; step++) {
      simulation.baton.pause();
      if (random.nextInt(10) == 0) {
        event.run();
      }
    }
  }

  private void expireAsUsersDo() {
    if (simulation.repostsInFlight == 0) {
      simulation.trace.add("stock expiry");
      simulation
          .table()
          .expireSnapshots()
          .expireOlderThan(Long.MAX_VALUE)
          .retainLast(1 + random.nextInt(3))
          .commit();
      simulation.writersCommits++;
      simulation.afterDeletingFiles();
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

  /** A node that does runs, dies in some of them, and resumes them from their journal. */
  private final class Worker implements Runnable, Upstream.Wire, Progress {
    private final String name;
    private final int runs;
    private final RESTCatalog catalog = simulation.upstream.client(this, LocalIO.class);
    private final MemoryJournal journal = simulation.host.newJournal();
    private List<Staged> publishing = List.of();

    Worker(String name, int runs) {
      this.name = name;
      this.runs = runs;
    }

    @Override
    public void run() {
      for (int done = 0; done < runs; done++) {
        try {
          compact(COMPACTIONS.get(random.nextInt(COMPACTIONS.size())));
        } catch (Simulation.Death e) {
          log("dies");
          simulation.saw("death of a worker");
        }
        simulation.afterDeletingFiles();
      }
    }

    private void compact(RunType type) {
      Table table = catalog.loadTable(Simulation.NAME);
      Surroundings around =
          Surroundings.alone().with(journal).withProgress(this).withGate(this::publish);
      Outcome outcome =
          new Compaction(new Layouts(), new RecordMerger())
              .run(table, new Request(type, Policy.of(table), true), around);
      log(type + " ends as " + outcome.status());
      if (outcome.status() == Outcome.Status.FAILED) {
        assertThat(outcome.reason())
            .as("why a run failed")
            .containsPattern("outcome|Failed to open|does not exist|No such file");
      }
    }

    private void publish(Gate.Attempt attempt) {
      simulation.baton.linger();
      mayDie();
      publishing = journal.pending();
      Gate.NONE.pass(attempt);
    }

    @Override
    public void beforeLoad() {
      simulation.baton.pause();
    }

    @Override
    public Answer commit(List<Commit> commits, boolean transaction) {
      mayDie();
      long id = commits.get(0).snapshots().get(0).id();
      Receipt receipt =
          journal.openReceipts().stream()
              .filter(open -> open.snapshotId() == id)
              .findAny()
              .orElseThrow();
      List<Staged> work =
          publishing.stream().filter(staged -> receipt.staged().contains(staged.id())).toList();
      Answer answer = simulation.send(name, commits, () -> landed(receipt, work));
      mayDie();
      return answer;
    }

    private void landed(Receipt receipt, List<Staged> work) {
      assertThat(work)
          .as("the work in a commit, all of which must have been planned on an ancestor")
          .allMatch(
              staged ->
                  simulation.model.descends(receipt.parentId(), staged.origin().snapshotId()));
      simulation.saw(
          receipt.carriedOver() > 0
              ? "carry-over"
              : receipt.moves().isEmpty() ? "conversion" : "rewrite");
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
    public void pause(Duration time) {
      simulation.baton.pause();
    }
  }
}
