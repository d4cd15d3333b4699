package io.sinter.cli.engines;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.cli.ServerFixture;
import io.sinter.cli.TestAdminClient;
import io.sinter.cli.config.Configuration;
import io.sinter.cli.config.Setting;
import io.sinter.cli.server.Server;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.outside.Events;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** A server for a streaming engine. Its clock is the true one, since files and snapshots age. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class StreamingFixture {
  private static final Namespace NAMESPACE = Namespace.of("streams");

  Path folder;
  Server server;
  private ReferenceCatalog upstream;
  private RESTCatalog client;
  private TestAdminClient admin;

  @BeforeAll
  void startServer(@TempDir Path temporary) {
    folder = temporary;
    upstream = ReferenceCatalog.start(folder);
    Map<Setting, String> settings =
        new HashMap<>(ServerFixture.onFreePorts(folder.resolve("data")));
    settings.put(Setting.UPSTREAM, upstream.uri().toString());
    server = Server.start(Configuration.of(settings, Map.of()), Clock.systemUTC());
    admin = new TestAdminClient(server.adminUri(), server.adminToken());
    client = ReferenceCatalog.client(server.catalogUri(), Map.of());
    client.createNamespace(NAMESPACE);
  }

  @AfterAll
  void stopServer() throws IOException {
    client.close();
    server.close();
    upstream.close();
  }

  /** A table that Sinter maintains, and whose snapshots expire at once. */
  StreamedTable table(String name, int version, Events events) {
    TableIdentifier id = TableIdentifier.of(NAMESPACE, name);
    Map<String, String> properties =
        Map.of(
            "format-version",
            String.valueOf(version),
            "sinter.enabled",
            "true",
            // Flink then commits a checkpoint that happens to have no event, too.
            "flink.max-continuous-empty-commits",
            "1",
            "sinter.lite.min-files",
            "1",
            "sinter.lite.on-commit",
            "false",
            "sinter.expire.older-than",
            "0s",
            "sinter.retention.column",
            "day",
            "sinter.retention.keep",
            "1d",
            // On a loaded machine a commit can take longer than the default allows.
            "sinter.publish.max-hold",
            "20s");
    return StreamedTable.create(client, admin, id, events, properties);
  }

  /** Runs all to their ends, and reports every failure. */
  static void sideBySide(Stream<Runnable> scenarios) {
    List<CompletableFuture<Throwable>> running =
        scenarios
            .map(each -> CompletableFuture.runAsync(each, task -> new Thread(task).start()))
            .map(future -> future.handle((nothing, failure) -> failure))
            .toList();
    assertThat(running.stream().map(CompletableFuture::join)).containsOnlyNulls();
  }
}
