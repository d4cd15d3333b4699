package io.sinter.cli.catalogs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.ServerFixture;
import io.sinter.cli.StaleCommits;
import io.sinter.cli.TestAdminClient;
import io.sinter.cli.config.Configuration;
import io.sinter.cli.config.Setting;
import io.sinter.cli.config.SettingSources;
import io.sinter.cli.server.Server;
import io.sinter.engine.internal.storage.Json;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import io.sinter.testing.simulated.SimulatedCatalog;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.awaitility.Awaitility;

/** One server in front of several catalogs, as an operator would configure it. */
final class MultiCatalogServer implements AutoCloseable {
  static final String SINTER = "sinter";
  static final String ENGINE = "engine";

  static {
    Awaitility.setDefaultTimeout(Duration.ofSeconds(60));
    Awaitility.setDefaultPollInterval(Duration.ofMillis(20));
  }

  /** An entry of the configuration's {@code catalogs}. */
  record Entry(String uri, Map<String, String> properties, Map<String, String> policy) {
    static Entry of(SimulatedCatalog catalog, Map<String, String> more) {
      Map<String, String> properties = catalog.properties(SINTER);
      properties.putAll(more);
      return new Entry(catalog.uri().toString(), properties, Map.of());
    }
  }

  /** How much later than the start it is. The start is a minute past an hour. */
  final AtomicReference<Duration> ahead = new AtomicReference<>(Duration.ZERO);

  final Server server;
  final TestAdminClient admin;

  MultiCatalogServer(Path folder, Map<String, Entry> catalogs, Map<Setting, String> more)
      throws IOException {
    Map<Setting, String> settings =
        new HashMap<>(ServerFixture.onFreePorts(folder.resolve("data")));
    settings.put(Setting.POLL_INTERVAL, "1000d");
    settings.putAll(more);
    Path file =
        Files.writeString(folder.resolve("sinter.yaml"), Json.write(Map.of("catalogs", catalogs)));
    server =
        Server.start(
            Configuration.read(new SettingSources(settings, Map.of(), file), Map.of(), Map.of()),
            clock());
    admin = new TestAdminClient(server.adminUri(), server.adminToken());
  }

  static String path(String catalog, TableIdentifier table) {
    return TestAdminClient.table(table).replaceFirst("/default/", "/" + catalog + "/");
  }

  URI uri(String catalog) {
    return URI.create(server.catalogUri() + "/catalogs/" + catalog);
  }

  /** Does a run as a person, and gives its record once it has ended with this status. */
  JsonNode run(String catalog, TableIdentifier table, String type, String status) {
    String id =
        admin
            .send("POST", path(catalog, table) + "/runs", "{\"type\": \"" + type + "\"}")
            .expect(202)
            .path("id")
            .asText();
    JsonNode run = admin.ended(id);
    assertThat(run.path("status").asText()).as(run.toString()).isEqualTo(status);
    return run;
  }

  static Runnable staleAppend(Table table, long id) {
    TableWriter writer = new TableWriter(table);
    AppendFiles append = table.newFastAppend();
    writer.files().data(List.of(writer.row(id))).forEach(append::appendFile);
    return StaleCommits.commit(table, append);
  }

  /** Asserts the table's rows, and that every file of its whole history exists. */
  static void assertWhole(SimulatedCatalog catalog, TableIdentifier name, List<Long> ids)
      throws IOException {
    try (RESTCatalog behind = catalog.reference().client()) {
      Table table = behind.loadTable(name);
      assertThat(Rows.ids(table)).isEqualTo(ids);
      assertThat(TableFiles.onDisk(table)).containsAll(TableFiles.reachable(table));
    }
  }

  @Override
  public void close() {
    server.close();
  }

  private Clock clock() {
    Instant now = Instant.now();
    Duration offset =
        Duration.between(now, now.truncatedTo(ChronoUnit.HOURS).plus(Duration.ofMinutes(61)));
    InstantSource source = () -> Instant.now().plus(offset).plus(ahead.get());
    return source.withZone(ZoneOffset.UTC);
  }
}
