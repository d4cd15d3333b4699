package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import io.sinter.testing.outside.PackagedSinter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code kill -9} at each moment of a run that matters, and a restart. */
@Timeout(600)
class KillIT {
  private static final TableIdentifier ORDERS = TableIdentifier.of("sales", "orders");
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final PackagedSinter sinter = PackagedSinter.shared();

  @TempDir Path folder;

  enum Moment {
    JUST_QUEUED,
    WRITING,
    COMMIT_LOST,
    COMMIT_STORED,
    COMMIT_LANDS_AFTER_THE_RESTART
  }

  @ParameterizedTest
  @EnumSource
  void restartFinishesTheRunAndRemovesOnlyWhatIsUnused(Moment moment) throws Exception {
    try (ReferenceCatalog upstream = ReferenceCatalog.start(folder);
        RESTCatalog client = upstream.client();
        CommitInterceptingProxy between = new CommitInterceptingProxy(upstream.uri())) {
      Table orders = SmallFileTables.create(client, ORDERS, 60);
      new TableWriter(orders).delete(row -> row.id() == 59);
      Set<String> before = dataOnDisk(orders);
      CompletableFuture<Callable<Integer>> commit = between.catchNextCommit();

      String run;
      try (PackagedSinter.Serving first =
          sinter.serve(folder, "--upstream", between.uri().toString())) {
        run = admin(first).start(ORDERS, "full");
        switch (moment) {
          case JUST_QUEUED -> {}
          case WRITING ->
              await()
                  .atMost(PATIENCE)
                  .pollInterval(Duration.ofMillis(1))
                  .until(() -> !dataOnDisk(orders).equals(before));
          case COMMIT_STORED -> assertThat(commit.get().call()).isEqualTo(200);
          case COMMIT_LOST, COMMIT_LANDS_AFTER_THE_RESTART -> commit.get();
        }
        first.process().kill();
      }
      assertThat(Rows.ids(orders)).isEqualTo(SmallFileTables.ids(59));

      between.catchNoMore();
      try (PackagedSinter.Serving second =
          sinter.serve(folder, "--upstream", between.uri().toString())) {
        if (moment == Moment.COMMIT_LANDS_AFTER_THE_RESTART) {
          await()
              .atMost(PATIENCE)
              .until(
                  () ->
                      admin(second)
                          .get("/api/v1/runs/" + run + "/log")
                          .toString()
                          .contains("Resuming"));
          assertThat(commit.get().call()).isIn(200, 409);
        }
        JsonNode ended = admin(second).ended(run);

        assertThat(ended.path("status").asText()).as("%s", ended).isEqualTo("success");
        assertThat(ended.at("/removed/data-files").asInt()).isEqualTo(60);
        await()
            .atMost(PATIENCE)
            .untilAsserted(
                () -> assertThat(TableFiles.reachable(orders)).containsAll(dataOnDisk(orders)));
      }
      assertThat(TableFiles.data(orders)).hasSize(1);
      assertThat(orders.snapshots())
          .filteredOn(snapshot -> snapshot.operation().equals("replace"))
          .hasSize(1);
      assertThat(TableFiles.missing(orders)).isEmpty();
      assertThat(Rows.ids(orders)).isEqualTo(SmallFileTables.ids(59));
    }
  }

  @Test
  void embeddedCatalogKeepsEveryAcknowledgedCommit() throws IOException {
    String[] busy = {
      "--policy", "enabled=true", "--policy", "lite.min-interval=0s", "--policy", "lite.min-files=1"
    };
    int files = 0;
    for (int commits : List.of(3, 8, 13)) {
      try (PackagedSinter.Serving server = sinter.serve(folder, busy);
          RESTCatalog client = ReferenceCatalog.client(server.catalogUri(), Map.of())) {
        Table orders =
            files == 0 ? SmallFileTables.create(client, ORDERS, 0) : client.loadTable(ORDERS);
        assertThat(Rows.ids(orders)).isEqualTo(SmallFileTables.ids(files));
        for (int i = 0; i < commits; i++, files += 2) {
          SmallFileTables.append(orders, 2);
        }
        server.process().kill();
      }
    }

    try (PackagedSinter.Serving server = sinter.serve(folder, busy);
        RESTCatalog client = ReferenceCatalog.client(server.catalogUri(), Map.of())) {
      Table orders = client.loadTable(ORDERS);
      await()
          .atMost(PATIENCE)
          .untilAsserted(
              () -> {
                assertThat(TableFiles.data(orders)).hasSizeLessThan(4);
                assertThat(TableFiles.reachable(orders)).containsAll(dataOnDisk(orders));
              });
      assertThat(Rows.ids(orders)).isEqualTo(SmallFileTables.ids(files));
      assertThat(TableFiles.missing(orders)).isEmpty();
    }
  }

  private static TestAdminClient admin(PackagedSinter.Serving server) {
    return new TestAdminClient(server.adminUri(), PackagedSinter.TOKEN);
  }

  private static Set<String> dataOnDisk(Table table) {
    String[] names = new File(table.location().replaceFirst("^file:", ""), "data").list();
    return Stream.of(names)
        .map(name -> table.location() + "/data/" + name)
        .collect(Collectors.toSet());
  }
}
