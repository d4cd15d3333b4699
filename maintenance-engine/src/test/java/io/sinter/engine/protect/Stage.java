package io.sinter.engine.protect;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.Compactions;
import io.sinter.engine.Warehouse;
import io.sinter.engine.cleanup.Custody;
import io.sinter.engine.job.JobRunner;
import io.sinter.engine.plan.Request;
import io.sinter.engine.policy.Keys;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.publish.Surroundings;
import io.sinter.engine.storage.LocalIO;
import io.sinter.testing.DiskIO;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A client that never retries, behind Sinter, for one test. What is set to happen {@link
 * #meanwhile} does so after the client has sent its next commit, and before Sinter sees it.
 */
final class Stage implements BeforeEachCallback, AfterEachCallback {
  private static final JobRunner COMPACTION = new JobRunner(Compactions.MERGER);

  Host host;
  Upstream upstream;
  Host.Line line;
  RESTCatalog client;

  /** What the client sent last, and what it was told. */
  List<Commit> sent;

  Answer answer;

  private Path folder;
  private RESTCatalog direct;
  private Upstream.Wire wire = this::send;
  private Runnable meanwhile;
  private int tables;

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    folder = java.nio.file.Files.createTempDirectory("stage");
    host = new Host();
    upstream = new Upstream(folder);
    line = Host.Line.to(upstream);
    direct = upstream.client(upstream::commit, LocalIO.class);
    client =
        upstream.client((commits, transaction) -> wire.commit(commits, transaction), DiskIO.class);
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    upstream.close();
    new LocalIO().deletePrefix(folder.toString());
  }

  Path folder() {
    return folder;
  }

  /** A table with the ids 0 to 39, ten to a file: two files in partition a, then two in b. */
  Table table(int version, String... properties) {
    Map<String, String> all =
        new HashMap<>(Map.of("format-version", "" + version, "commit.retry.num-retries", "0"));
    all.put(Keys.MAX_WAIT.property(), "0s");
    for (int i = 0; i < properties.length; i += 2) {
      all.put(properties[i], properties[i + 1]);
    }
    Table table =
        client.createTable(
            TableIdentifier.of("test", "t" + ++tables), Warehouse.SCHEMA, Warehouse.BY_PART, all);
    Warehouse.appendFragments(table, "a", 0, 2);
    Warehouse.appendFragments(table, "b", 20, 2);
    return table;
  }

  /** The table for a writer that goes round Sinter. */
  Table direct(Table table) {
    return direct.loadTable(Warehouse.nameOf(table));
  }

  void compact(Table table, RunType type) {
    Table own = direct(table);
    Compactions.assertSucceeded(
        COMPACTION.run(
            own,
            new Request(type, Policy.of(own), true),
            Custody.alone(),
            Surroundings.alone().with(host.newJournal())));
  }

  /** The commit of a statement, which is kept from Sinter and the catalog. */
  Commit unsent(Runnable statement) {
    Upstream.Wire usual = wire;
    wire =
        (commits, transaction) -> {
          sent = commits;
          return Answer.UNKNOWN;
        };
    assertThatThrownBy(statement::run).isInstanceOf(CommitStateUnknownException.class);
    wire = usual;
    return sent.get(0);
  }

  void meanwhile(Runnable event) {
    meanwhile = event;
  }

  void fullMeanwhile(Table table) {
    meanwhile(() -> compact(table, RunType.FULL));
  }

  Answer send(List<Commit> commits, boolean transaction) {
    Runnable event = meanwhile;
    meanwhile = null;
    if (event != null) {
      event.run();
    }
    sent = commits;
    answer = host.pass("client", commits, transaction, line);
    return answer;
  }
}
