package io.sinter.cli.engines;

import static io.sinter.testing.outside.Events.APPENDS;
import static io.sinter.testing.outside.Events.UPSERTS;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.cli.ServerFixture;
import io.sinter.cli.TestAdminClient;
import io.sinter.cli.config.Configuration;
import io.sinter.cli.config.SettingSources;
import io.sinter.cli.server.Server;
import io.sinter.engine.internal.storage.Json;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.outside.Events;
import io.sinter.testing.outside.Flink;
import io.sinter.testing.outside.KafkaConnect;
import io.sinter.testing.outside.Nessie;
import io.sinter.testing.outside.Spark;
import io.sinter.testing.outside.SparkStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Nessie shows a table's newest snapshot alone. Each engine restarts while that is Sinter's. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class StreamsOnNessieIT {
  private static final Namespace NAMESPACE = Namespace.of("streams");

  private Path folder;
  private Nessie nessie;
  private Server server;
  private RESTCatalog client;
  private TestAdminClient admin;
  private Map<String, String> engine;

  @BeforeAll
  void start(@TempDir Path temporary) throws IOException {
    folder = temporary;
    nessie = new Nessie(folder);
    Map<String, ?> catalog =
        Map.of("uri", nessie.uri().toString(), "properties", nessie.properties("sinter"));
    Path file =
        Files.writeString(
            folder.resolve("sinter.yaml"),
            Json.write(Map.of("catalogs", Map.of("default", catalog))));
    SettingSources settings =
        new SettingSources(ServerFixture.onFreePorts(folder.resolve("data")), Map.of(), file);
    server = Server.start(Configuration.read(settings, Map.of(), Map.of()), Clock.systemUTC());
    admin = new TestAdminClient(server.adminUri(), server.adminToken());
    engine = nessie.engineProperties("engine");
    client = ReferenceCatalog.client(server.catalogUri(), engine);
    client.createNamespace(NAMESPACE);
  }

  @AfterAll
  void stop() throws IOException {
    client.close();
    server.close();
    nessie.close();
  }

  @Test
  void flinkIsCompactedWhileItWritesAndThenRestores() {
    try (Flink flink = new Flink(folder.resolve("flink"), server.catalogUri(), engine)) {
      StreamingFixture.sideBySide(
          Stream.of(
              () -> restore(flink, Flink.Sink.FLINK_SINK, APPENDS),
              () -> restore(flink, Flink.Sink.ICEBERG_SINK, UPSERTS)));
    }
  }

  @Test
  void sparkDoesNotCommitAnEpochTwice() {
    Map<String, String> settings = new HashMap<>();
    engine.forEach(
        (key, value) -> settings.put("spark.sql.catalog." + Spark.CATALOG + "." + key, value));
    try (Spark spark = Spark.small(folder.resolve("spark"), server.catalogUri(), settings)) {
      StreamedTable table = table("spark", APPENDS);
      try (SparkStream query =
          spark.writeStream(folder.resolve("query"), table.name().toString())) {
        query.write(APPENDS.json(0, 20));
        query.write(APPENDS.json(20, 40));
        compact(table);

        query.restartBeforeLastBatch();

        table.assertHoldsFirst(40);
      }
    }
  }

  @Test
  void kafkaConnectKeepsItsDuplicateFilter() {
    try (KafkaConnect kafka =
        new KafkaConnect(folder.resolve("kafka"), server.catalogUri(), engine)) {
      StreamedTable table = table("kafka", APPENDS);
      KafkaConnect.Connector connector = kafka.write(table.name());
      connector.produce(APPENDS.json(0, 20));
      table.awaitEngine(connector::failures, () -> table.count() == 20);
      connector.stop();
      compact(table);

      connector.restartAndReplay();
      connector.produce(APPENDS.json(20, 40));
      table.awaitEngine(connector::failures, () -> table.count() == 40);

      table.assertHoldsFirst(40);
    }
  }

  private void restore(Flink flink, Flink.Sink sink, Events events) {
    StreamedTable table = table(sink.name(), events);
    Flink.Job job = flink.write(table.name(), sink, events);
    while (table.count() == 0) {
      commit(job, table);
    }
    CompletableFuture<String> busy =
        CompletableFuture.supplyAsync(
            () -> table.run("full", Map.of()), task -> new Thread(task).start());
    do {
      commit(job, table);
    } while (!busy.isDone());
    assertThat(busy.join()).isEqualTo("success");
    compact(table);

    job.crash();
    commit(job, table);

    assertThat(job.failures()).isEmpty();
    job.cancel();
    table.assertHoldsAPrefix();
  }

  /** Takes a checkpoint, and waits until the sink has committed it. */
  private static void commit(Flink.Job job, StreamedTable table) {
    String checkpoint = job.checkpoint().replaceFirst(".*chk-(\\d+).*", "$1");
    table.awaitEngine(
        job::failures,
        () -> checkpoint.equals(summary(table).get("flink.max-committed-checkpoint-id")));
  }

  private static void compact(StreamedTable table) {
    assertThat(table.run("full", Map.of())).isEqualTo("success");
    assertThat(summary(table)).containsEntry("sinter.run-type", "full");
    assertThat(table.table().snapshots()).hasSize(1);
  }

  private static Map<String, String> summary(StreamedTable table) {
    table.table().refresh();
    return table.table().currentSnapshot() == null
        ? Map.of()
        : table.table().currentSnapshot().summary();
  }

  private StreamedTable table(String name, Events events) {
    TableIdentifier id = TableIdentifier.of(NAMESPACE, name);
    Map<String, String> properties =
        Map.of(
            "sinter.enabled", "true",
            "sinter.lite.on-commit", "false",
            "flink.max-continuous-empty-commits", "1");
    return StreamedTable.create(client, admin, id, events, properties);
  }
}
