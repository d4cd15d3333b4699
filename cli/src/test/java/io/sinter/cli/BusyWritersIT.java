package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.outside.BusyTable;
import io.sinter.testing.outside.BusyTable.Statement;
import io.sinter.testing.outside.PackagedSinter;
import io.sinter.testing.outside.Spark;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real writers at work through the packaged server, while Full is triggered again and again. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class BusyWritersIT {
  private static final Map<String, String> NO_RETRY =
      Map.of("commit.retry.num-retries", "0", "commit.manifest.min-count-to-merge", "2");
  private static final int REWRITES = 5;
  private static final int MAX_ROUNDS = 200;

  private Path folder;
  private ReferenceCatalog upstream;
  private PackagedSinter.Serving sinter;
  private RESTCatalog client;
  private TestAdminClient admin;
  private Spark spark;
  private int tables;

  @BeforeAll
  void start(@TempDir Path temporary) {
    folder = temporary;
    upstream = ReferenceCatalog.start(folder);
    sinter = PackagedSinter.shared().serve(folder, "--upstream", upstream.uri().toString());
    spark =
        Spark.small(
            folder,
            sinter.catalogUri(),
            Map.of("spark.sql.catalog." + Spark.CATALOG + ".cache-enabled", "true"));
    admin = new TestAdminClient(sinter.adminUri(), PackagedSinter.TOKEN);
    client = ReferenceCatalog.client(sinter.catalogUri(), Map.of());
    client.createNamespace(Namespace.of("busy"));
  }

  @AfterAll
  void stop() throws IOException {
    spark.close();
    client.close();
    sinter.close();
    upstream.close();
  }

  @Test
  void pyIcebergAppendsWithNoRetry() {
    BusyTable table = table(false, NO_RETRY);

    JsonNode counts =
        besideFull(table, () -> table.appendWithPyIceberg(folder, sinter.catalogUri(), 60));

    assertThat(counts.path("commits-rebased").asInt()).isPositive();
  }

  @Test
  void javaMergeAppendsAndUpsertsWithNoRetry() {
    BusyTable table = table(false, NO_RETRY);

    besideFull(
        table,
        () -> {
          for (int round = 0; round < 30; round++) {
            table.appendWithJava();
            table.upsertWithJava();
          }
        });
  }

  @ParameterizedTest
  @CsvSource({"merge-on-read,2,false", "merge-on-read,3,false", "copy-on-write,2,true"})
  void sparkUpdatesDeletesAndMerges(String mode, int version, boolean partitioned) {
    BusyTable table = table(partitioned, BusyTable.sparkWrites(mode, version));
    table.changeWithSpark(spark, Statement.UPDATE);

    JsonNode counts =
        besideFull(
            table,
            () ->
                Stream.of(Statement.values()).forEach(each -> table.changeWithSpark(spark, each)));

    assertThat(counts.path("rides").asInt()).isPositive();
    if (mode.equals("merge-on-read")) {
      assertThat(counts.path("deletes-carried-over").asInt()).isPositive();
    }
  }

  @Test
  void appenderBesideAnUpdater() {
    Map<String, String> properties = new HashMap<>(BusyTable.sparkWrites("merge-on-read", 3));
    // The two get in each other's way, which is not Sinter's doing.
    properties.putAll(Map.of("commit.retry.num-retries", "100", "commit.retry.max-wait-ms", "200"));
    BusyTable table = table(true, properties);
    table.changeWithSpark(spark, Statement.UPDATE);

    besideFull(
        table,
        () -> {
          CompletableFuture<Void> appends =
              CompletableFuture.runAsync(
                  () -> IntStream.range(0, 3).forEach(each -> table.appendWithJava()));
          table.changeWithSpark(spark, Statement.UPDATE);
          appends.join();
        });
  }

  private BusyTable table(boolean partitioned, Map<String, String> properties) {
    Map<String, String> all = new HashMap<>(properties);
    // On a loaded machine a ride can take longer than the default allows.
    all.putAll(
        Map.of(
            "sinter.enabled",
            "true",
            "sinter.lite.on-commit",
            "false",
            "sinter.publish.max-hold",
            "20s"));
    BusyTable table =
        new BusyTable(client, TableIdentifier.of("busy", "t" + ++tables), partitioned, all);
    await().until(() -> admin.describe(table.name()).path("enabled").asBoolean());
    return table;
  }

  /**
   * Repeats {@code work} until enough rewrites have landed in its midst, and gives the table's
   * counts.
   */
  private JsonNode besideFull(BusyTable table, Runnable work) {
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> {
              for (int round = 0;
                  round < MAX_ROUNDS && table.rewritesAmongWrites() < REWRITES;
                  round++) {
                work.run();
              }
            },
            task -> new Thread(task).start());
    while (!writer.isDone()) {
      TestAdminClient.Answer started =
          admin.send("POST", TestAdminClient.table(table.name()) + "/runs", "{\"type\": \"full\"}");
      // A scheduled run may be in progress.
      if (started.status() != 409) {
        String run = "/api/v1/runs/" + started.expect(202).path("id").asText();
        await()
            .pollInterval(Duration.ofMillis(20))
            .atMost(Duration.ofMinutes(5))
            .until(() -> writer.isDone() || admin.get(run).hasNonNull("ended-at"));
        assertThat(admin.get(run).path("status").asText())
            .as(admin.get(run).toString())
            .isNotEqualTo("failed");
        admin.send("POST", run + "/cancel", "");
      }
    }
    writer.join();
    assertThat(table.failures()).isEmpty();
    assertThat(table.wrongRows()).isEmpty();
    assertThat(table.rewritesAmongWrites()).isGreaterThanOrEqualTo(REWRITES);
    JsonNode counts = admin.describe(table.name()).path("protection");
    assertThat(counts.path("conflicts-from-maintenance").asInt()).isZero();
    assertThat(counts.path("commits-unchecked").asInt()).isZero();
    return counts;
  }
}
