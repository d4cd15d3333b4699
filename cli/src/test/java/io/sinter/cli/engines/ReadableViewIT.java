package io.sinter.cli.engines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.TestAdminClient;
import io.sinter.engine.internal.storage.Json;
import io.sinter.testing.FileUriIO;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.outside.ChildProcess;
import io.sinter.testing.outside.Events;
import io.sinter.testing.outside.Flink;
import io.sinter.testing.outside.PackagedSinter;
import io.sinter.testing.outside.Ports;
import io.sinter.testing.outside.Postgres;
import io.sinter.testing.outside.Python;
import io.sinter.testing.outside.Soak;
import io.sinter.testing.outside.Spark;
import io.sinter.testing.outside.Trino;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Flink upserts through one packaged node, while another maintains the tables and is killed. Other
 * engines read them under {@code /readable}.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ReadableViewIT {
  private static final Duration ROUND = Duration.ofSeconds(30);
  private static final Duration CHECKPOINT = Duration.ofSeconds(2);

  /** The default, except in the short run, where a busy machine may be slow to start a node. */
  private static final Duration MAX_LAG = Duration.ofSeconds(Soak.rounds(1) > 1 ? 30 : 60);

  private final Deque<AutoCloseable> started = new ArrayDeque<>();
  private Path folder;
  private Map<String, String> settings;
  private PackagedSinter.Serving worker;
  private URI catalog;
  private TestAdminClient admin;
  private RESTCatalog client;
  private Flink flink;

  /**
   * A table that Flink writes, with the number of events in main after each checkpoint, and when.
   */
  private record Live(StreamedTable table, Flink.Job job, NavigableMap<Long, Long> timeByCount) {
    void checkpoint() {
      String path = job.checkpoint();
      table.awaitEngine(job::failures, () -> FlinkIT.hasCommitted(table.table(), job, path));
      timeByCount.putIfAbsent(table.countWithOldRows(), System.currentTimeMillis());
    }
  }

  @BeforeAll
  void start(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path temporary) throws IOException {
    folder = temporary;
    ReferenceCatalog upstream =
        own(
            ReferenceCatalog.start(
                folder, Map.of("warehouse", "file://" + folder.resolve("warehouse"))));
    Postgres postgres = own(new Postgres(folder.resolve("postgres")));
    List<Integer> ports = Stream.generate(Ports::free).distinct().limit(2).toList();
    settings =
        new HashMap<>(
            Map.of(
                "SINTER_UPSTREAM", upstream.uri().toString(),
                "SINTER_STORE", postgres.newDatabase(),
                "SINTER_STORE_PASSWORD", Postgres.PASSWORD,
                "SINTER_JAVA_OPTS", "-Xmx512m",
                "SINTER_JOIN", "127.0.0.1:%d,127.0.0.1:%d".formatted(ports.get(0), ports.get(1)),
                "SINTER_CLUSTER_PORT", ports.get(0).toString(),
                "SINTER_ROLES", "proxy"));
    PackagedSinter.Serving proxy =
        own(PackagedSinter.shared().serve(folder.resolve("proxy"), settings));
    settings.putAll(
        Map.of("SINTER_CLUSTER_PORT", ports.get(1).toString(), "SINTER_ROLES", "worker"));
    startWorker();
    catalog = proxy.catalogUri();
    admin = new TestAdminClient(proxy.adminUri(), PackagedSinter.TOKEN);
    client = own(ReferenceCatalog.client(catalog, Map.of()));
    client.createNamespace(Namespace.of("live"));
    flink =
        own(
            new Flink(
                folder.resolve("flink"), catalog, Map.of("io-impl", FileUriIO.class.getName())));
  }

  @AfterAll
  void stop() throws Exception {
    while (!started.isEmpty()) {
      started.pop().close();
    }
  }

  @Test
  void everyReadSucceedsAndHasTheRowsOfARecentCheckpoint() throws Exception {
    Map<String, String> properties =
        Map.of(
            "sinter.readable.enabled", "true",
            "sinter.readable.max-lag", MAX_LAG.toSeconds() + "s",
            "sinter.readable.retain", "20s",
            "sinter.lite.min-interval", "10s",
            "sinter.expire.older-than", "0s",
            "sinter.delete-delay", "20s");
    List<Live> tables =
        List.of(
            write("v2", 2, Flink.Sink.FLINK_SINK, properties),
            write("v3", 3, Flink.Sink.ICEBERG_SINK, properties));
    tables.forEach(Live::checkpoint);
    for (Live live : tables) {
      await()
          .atMost(MAX_LAG)
          .until(
              () -> admin.describe(live.table().name()).path("readable").hasNonNull("snapshot-id"));
    }
    AtomicBoolean done = new AtomicBoolean();
    String reads;
    try (ChildProcess reader =
        Python.start(folder, "readable_reader.py", catalog + "/readable", "live.v2", "live.v3")) {
      reader.awaitOutput(Pattern.compile("live.v3"));
      StreamingFixture.sideBySide(
          Stream.of(
              () -> every(CHECKPOINT, done::get, tables.get(0)::checkpoint),
              () -> every(CHECKPOINT, done::get, tables.get(1)::checkpoint),
              () -> {
                try {
                  maintain(tables);
                } finally {
                  done.set(true);
                }
              }));
      reader.writeLine("stop");
      reads = reader.awaitSuccess();
    }

    for (Live live : tables) {
      assertThat(live.job().failures()).isEmpty();
      live.job().cancel();
      assertRecent(live, reads.lines().map(line -> Json.read(line, JsonNode.class)).toList());
      assertThat(
              admin
                  .describe(live.table().name())
                  .at("/protection/conflicts-from-maintenance")
                  .asInt(-1))
          .isZero();
    }
    assertOtherEnginesRead(tables);
  }

  @Test
  void defaultPolicyKeepsUpWithAQuickWriter() {
    Live live = write("quick", 2, Flink.Sink.FLINK_SINK, Map.of());
    long written = 0;
    long most = 0;
    while (written < 330) {
      String path = live.job().checkpoint();
      live.table()
          .awaitEngine(
              live.job()::failures,
              () -> FlinkIT.hasCommitted(live.table().table(), live.job(), path));
      Map<String, String> summary = live.table().table().currentSnapshot().summary();
      if (summary.containsKey("flink.job-id")) {
        written += files(summary, "added");
      }
      most = Math.max(most, files(summary, "total"));
    }
    live.job().cancel();

    assertThat(most).isLessThan(250);
  }

  private void maintain(List<Live> tables) {
    int rounds = Math.max(2, Soak.rounds(1));
    AtomicInteger round = new AtomicInteger();
    every(
        ROUND,
        () -> round.get() == rounds,
        () -> {
          for (String job :
              List.of(round.get() % 2 == 0 ? "full" : "medium", "expire", "manifests")) {
            tables.forEach(live -> live.table().run(job, Map.of()));
          }
          if (round.incrementAndGet() == rounds / 2) {
            worker.close();
            startWorker();
          }
        });
  }

  private static void assertRecent(Live live, List<JsonNode> reads) {
    Set<Long> seen = new HashSet<>();
    long worstLag = 0;
    int count = 0;
    for (JsonNode read : reads) {
      if (read.path("table").asText().equals(live.table().name().toString())) {
        assertThat(read.path("failure").textValue()).isNull();
        List<Events.Event> rows =
            read.path("rows")
                .valueStream()
                .map(row -> new Events.Event(row.get(0).asLong(), row.get(1).asLong()))
                .toList();
        long events = rows.stream().mapToLong(Events.Event::n).max().orElse(-1) + 1;
        assertThat(rows).isEqualTo(Events.UPSERTS.rowsAfter(events));
        assertThat(live.timeByCount()).containsKey(events);
        Map.Entry<Long, Long> next = live.timeByCount().higherEntry(events);
        worstLag =
            Math.max(worstLag, next == null ? 0 : read.path("started").asLong() - next.getValue());
        seen.add(events);
        count++;
      }
    }
    System.out.printf(
        "%s: %d reads of %d checkpoints, at most %d ms behind%n",
        live.table().name(), count, seen.size(), worstLag);
    assertThat(worstLag).isLessThanOrEqualTo(MAX_LAG.toMillis());
    assertThat(seen).hasSizeGreaterThan(2);
  }

  private void assertOtherEnginesRead(List<Live> tables) {
    for (Live live : tables) {
      await()
          .atMost(MAX_LAG)
          .until(
              () ->
                  admin.describe(live.table().name()).at("/readable/lag-seconds").asDouble(1) == 0);
    }
    URI readable = URI.create(catalog + "/readable/catalogs/default");
    try (Spark spark = Spark.small(folder.resolve("spark"), readable);
        Trino trino = Trino.start(folder.resolve("trino"), readable, Map.of())) {
      for (Live live : tables) {
        List<String> expected =
            Events.UPSERTS.rowsAfter(live.table().countWithOldRows()).stream()
                .map(row -> String.valueOf(row.n()))
                .toList();
        String query = "SELECT n FROM lake." + live.table().name() + " ORDER BY id";
        assertThat(spark.sql(query)).map(row -> row.path("n").asText()).isEqualTo(expected);
        assertThat(trino.sql(query)).isEqualTo(expected.stream().map(n -> "[" + n + "]").toList());
      }
    }
  }

  private Live write(String name, int version, Flink.Sink sink, Map<String, String> more) {
    Map<String, String> properties = new HashMap<>(more);
    properties.putAll(
        Map.of(
            "format-version",
            String.valueOf(version),
            "sinter.enabled",
            "true",
            "flink.max-continuous-empty-commits",
            "1"));
    StreamedTable table =
        StreamedTable.create(
            client, admin, TableIdentifier.of("live", name), Events.UPSERTS, properties);
    return new Live(
        table, flink.write(table.name(), sink, Events.UPSERTS), new ConcurrentSkipListMap<>());
  }

  /** Repeats the step, no more often than that. */
  private static void every(Duration period, BooleanSupplier done, Runnable step) {
    while (!done.getAsBoolean()) {
      Instant next = Instant.now().plus(period);
      step.run();
      await().atMost(period.multipliedBy(3)).until(() -> Instant.now().isAfter(next));
    }
  }

  private static long files(Map<String, String> summary, String kind) {
    return Stream.of("-data-files", "-delete-files")
        .mapToLong(key -> Long.parseLong(summary.getOrDefault(kind + key, "0")))
        .sum();
  }

  private void startWorker() {
    worker = own(PackagedSinter.shared().serve(folder.resolve("worker"), settings));
  }

  private <T extends AutoCloseable> T own(T part) {
    started.push(part);
    return part;
  }
}
