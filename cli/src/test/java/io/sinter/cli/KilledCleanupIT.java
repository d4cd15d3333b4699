package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.outside.PackagedSinter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** {@code kill -9} in the middle of each cleanup job, and a restart. */
@Timeout(600)
class KilledCleanupIT {
  /** One more than the ledger deletes between two looks at the table. */
  private static final int ORPHANS = 10_001;

  @TempDir Path folder;
  private final PackagedSinter sinter = PackagedSinter.shared();
  private CommitInterceptingProxy between;
  private PackagedSinter.Serving server;

  @Test
  void restartFinishesEachJob() throws Exception {

    try (ReferenceCatalog upstream = ReferenceCatalog.start(folder);
        RESTCatalog catalog = upstream.client();
        CommitInterceptingProxy interposer = new CommitInterceptingProxy(upstream.uri())) {
      between = interposer;
      Table table = CleanupTable.create(catalog, "db");
      table
          .updateProperties()
          .set("sinter.delete-delay", "0s")
          .set("sinter.retention.column", "day")
          .set("sinter.retention.keep", "90d")
          .set("sinter.expire.older-than", "0s")
          .set("sinter.orphans.max-share", "100%")
          .commit();
      serve();

      killDuring("retention", between.catchNextCommit(), table);
      killDuring("manifests", between.catchNextCommit(), table);
      assertThat(table.snapshots()).hasSize(5);
      assertThat(table.currentSnapshot().allManifests(table.io())).hasSize(1);
      killDuring("expire", between.catchNextCommit(), table);
      assertThat(table.snapshots()).hasSize(1);
      assertThat(CleanupTable.strays(table)).isEmpty();

      List<Path> orphans = new ArrayList<>();
      for (int file = 0; file < ORPHANS; file++) {
        orphans.add(CleanupTable.orphan(table, "orphan-%05d".formatted(file)));
      }
      killDuring(
          "orphans",
          between.catchNext(
              method -> !Files.exists(orphans.get(0)) && Files.exists(orphans.get(ORPHANS - 1))),
          table);
      assertThat(CleanupTable.strays(table)).isEmpty();
    }
  }

  @AfterEach
  void stop() {
    if (server != null) {
      server.close();
    }
  }

  /** The catalog gets the caught request, and the server dies before it has the answer. */
  private void killDuring(String job, CompletableFuture<Callable<Integer>> caught, Table table)
      throws Exception {
    String run = admin().start(TableIdentifier.of("db", "events"), job);
    assertThat(caught.get().call()).isEqualTo(200);
    server.process().kill();
    assertThat(TableFiles.missing(table)).isEmpty();

    serve();
    JsonNode ended = admin().ended(run);

    // The restarted server's own sweep can empty the ledger first, and leave this run no orphan.
    assertThat(ended.path("status").asText())
        .as("%s", ended)
        .matches(job.equals("orphans") ? "success|skipped" : "success");
    assertThat(ended.path("attempt").asInt()).isEqualTo(2);
    assertThat(Rows.ids(table)).containsExactly(0L, 1L);
    assertThat(TableFiles.missing(table)).isEmpty();
  }

  private void serve() {
    server = sinter.serve(folder, "--upstream", between.uri().toString());
  }

  private TestAdminClient admin() {
    return new TestAdminClient(server.adminUri(), PackagedSinter.TOKEN);
  }
}
