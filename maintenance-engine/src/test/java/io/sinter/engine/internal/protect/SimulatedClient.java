package io.sinter.engine.internal.protect;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.DiskIO;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.rest.RESTCatalog;

/**
 * Iceberg's Java client behind Sinter, which holds what it is told against what really happened.
 */
final class SimulatedClient implements InProcessCatalog.Wire {
  /** The name of a writer that records its offset, and reads the last one before each commit. */
  static final String STREAMER = "streamer";

  /** One statement, whose commit may be sent several times and may land after it has ended. */
  private static final class Statement {
    Runnable effect;
    boolean promised;
    boolean failed;
    int landings;
  }

  private final Simulation simulation;
  private final String name;
  private final RESTCatalog catalog;
  private Statement statement;
  private int writersCommitsAtLoad;
  private int appendsAtLoad;
  private int obstaclesAtLoad;
  private int specChangesAtStart;

  SimulatedClient(Simulation simulation, String name) {
    this.simulation = simulation;
    this.name = name;
    this.catalog = simulation.upstream.client(this, DiskIO.class);
  }

  /** Runs a statement, which calls {@link #commit} when it has scanned and written its files. */
  void execute(Consumer<Table> body) {
    statement = new Statement();
    specChangesAtStart = simulation.specChanges;
    try {
      body.accept(catalog.loadTable(Simulation.NAME));
    } catch (CommitStateUnknownException e) {
      simulation.saw("unknown outcome");
    } catch (CommitFailedException
        | ValidationException
        | BadRequestException
        | IllegalArgumentException
        | NotFoundException e) {
      simulation.trace.add(name + " fails: " + e.getMessage());
      statement.failed = true;
      assertThat(statement.landings)
          .as("landings of a commit that %s was told had failed", name)
          .isZero();
    }
  }

  /** {@code promised} is for the statements that maintenance must never make fail. */
  void commit(Runnable commit, boolean promised, Runnable effect) {
    statement.effect = effect;
    statement.promised = promised;
    commit.run();
    assertThat(statement.landings)
        .as("landings of a commit that %s was told had landed", name)
        .isOne();
  }

  @Override
  public void beforeLoad() {
    simulation.scheduler.pause();
    writersCommitsAtLoad = simulation.writersCommits;
    appendsAtLoad = simulation.appendsLanded;
    obstaclesAtLoad = simulation.obstacles;
  }

  @Override
  public CatalogResponse commit(List<CommitRequest> commits, boolean transaction) {
    CatalogResponse answer;
    if (!commits.get(0).snapshots().isEmpty() && simulation.fault(6)) {
      simulation.trace.add(name + " posts its commit twice");
      simulation.repostsInFlight++;
      CatalogResponse first = pass(commits);
      // No client posts again after a 500, which is why Sinter answers with that.
      answer = first.status() == 500 ? first : pass(commits);
      simulation.repostsInFlight--;
    } else {
      answer = pass(commits);
    }
    if (statement.promised && answer.status() / 100 == 4) {
      assertThat(simulation.writersCommits)
          .as("commits of other writers, of which one must be behind %s's conflict", name)
          .isGreaterThan(writersCommitsAtLoad);
      if (simulation.host.rebasesAppends
          && name.equals("appender")
          && simulation.specChanges == specChangesAtStart) {
        assertThat(simulation.obstacles)
            .as("changes other than appends, of which one must be behind an append's conflict")
            .isGreaterThan(obstaclesAtLoad);
      }
    }
    return answer;
  }

  private CatalogResponse pass(List<CommitRequest> commits) {
    Statement sending = statement;
    int appendsSeen = appendsAtLoad;
    int obstaclesSeen = obstaclesAtLoad;
    Consumer<Boolean> onLanding =
        rebased -> {
          assertThat(
                  name.equals(STREAMER)
                      && rebased
                      && simulation.obstacles == obstaclesSeen
                      && simulation.appendsLanded > appendsSeen)
              .as("whether an offset was committed over an append that its writer had not seen")
              .isFalse();
          landed(sending, rebased);
        };
    try {
      if (simulation.host.rebasesAppends && AppendRule.isJoinable(commits.get(0))) {
        Optional<CatalogResponse> joined =
            simulation.appends.pass(name, commits.get(0), onLanding, this::line);
        if (joined.isPresent()) {
          return joined.get();
        }
      }
      return simulation.host.pass(
          name, commits, false, line(changed -> onLanding.accept(!changed.equals(commits))));
    } catch (Simulation.Death e) {
      simulation.trace.add(name + ": its node dies");
      return CatalogResponse.UNKNOWN;
    }
  }

  /** {@code accepted} hears of what the catalog has accepted. */
  private FakeCommitHost.Line line(Consumer<List<CommitRequest>> accepted) {
    return new FakeCommitHost.Line(
        (changed, transaction) -> {
          mayDie();
          CatalogResponse answer = simulation.send(name, changed, () -> accepted.accept(changed));
          mayDie();
          return answer;
        },
        table -> {
          simulation.scheduler.pause();
          // A commit that cannot be checked is forwarded, which is safe only if its writer
          // validates.
          boolean mayFail = !name.equals("indexer") || simulation.host.wasRebased(name);
          return simulation.fault(30) && mayFail
              ? CatalogResponse.UNKNOWN
              : simulation.upstream.load(table);
        });
  }

  private void mayDie() {
    if (simulation.fault(50)) {
      throw new Simulation.Death();
    }
  }

  private void landed(Statement landed, boolean rebased) {
    assertThat(++landed.landings).as("landings of one commit of %s", name).isOne();
    assertThat(landed.failed).as("whether %s was told that this commit had failed", name).isFalse();
    simulation.writersCommits++;
    if (name.equals("appender") || name.equals(STREAMER)) {
      simulation.appendsLanded++;
    } else {
      simulation.obstacles++;
    }
    simulation.saw(name);
    landed.effect.run();
    if (!rebased) {
      simulation.afterUntouchedCommit();
    }
  }
}
