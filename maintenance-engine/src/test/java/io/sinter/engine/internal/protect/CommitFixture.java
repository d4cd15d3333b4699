package io.sinter.engine.internal.protect;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.Compactions;
import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.job.JobRunner;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.storage.LocalIO;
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
final class CommitFixture implements BeforeEachCallback, AfterEachCallback {
  private static final JobRunner COMPACTION = new JobRunner(Compactions.MERGER);

  FakeCommitHost host;
  InProcessCatalog upstream;
  FakeCommitHost.Line line;
  RESTCatalog client;

  /** What the client sent last, and what it was told. */
  List<CommitRequest> sent;

  CatalogResponse answer;

  private Path folder;
  private RESTCatalog direct;
  private InProcessCatalog.Wire wire = this::send;
  private Runnable meanwhile;
  private int tables;

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    folder = java.nio.file.Files.createTempDirectory("stage");
    host = new FakeCommitHost();
    upstream = new InProcessCatalog(folder);
    line = FakeCommitHost.Line.to(upstream);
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
    all.put(PolicyKeys.MAX_WAIT.property(), "0s");
    for (int i = 0; i < properties.length; i += 2) {
      all.put(properties[i], properties[i + 1]);
    }
    Table table =
        client.createTable(
            TableIdentifier.of("test", "t" + ++tables),
            TestWarehouse.SCHEMA,
            TestWarehouse.BY_PART,
            all);
    TestWarehouse.appendFragments(table, "a", 0, 2);
    TestWarehouse.appendFragments(table, "b", 20, 2);
    return table;
  }

  /** The table for a writer that goes round Sinter. */
  Table direct(Table table) {
    return direct.loadTable(TestWarehouse.nameOf(table));
  }

  void compact(Table table, RunType type) {
    Table own = direct(table);
    Compactions.assertSucceeded(
        COMPACTION.run(
            own,
            new JobRequest(type, Policy.of(own), true),
            CleanupContext.standalone(),
            RunContext.standalone().withJournal(host.newJournal())));
  }

  /** The commit of a statement, which is kept from Sinter and the catalog. */
  CommitRequest unsent(Runnable statement) {
    InProcessCatalog.Wire usual = wire;
    wire =
        (commits, transaction) -> {
          sent = commits;
          return CatalogResponse.UNKNOWN;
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

  CatalogResponse send(List<CommitRequest> commits, boolean transaction) {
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
