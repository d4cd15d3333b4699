package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.outside.ChildProcess;
import io.sinter.testing.outside.PackagedSinter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** In the archive, GCS's SDK from the add-ons folder and Azure's own get as far as a request. */
class AddOnsIT {
  private static final TableIdentifier TABLE = TableIdentifier.of("db", "elsewhere");

  @Test
  void eachSdkAsksItsStoreAndReportsADenial(@TempDir Path folder) throws IOException {
    PackagedSinter sinter = PackagedSinter.unpack(folder.resolve("with a space"));
    Path addOns = Files.createDirectory(sinter.home().resolve("addons"));
    try (Stream<Path> jars = Files.list(Path.of("target/addons"))) {
      for (Path jar : jars.toList()) {
        Files.createSymbolicLink(addOns.resolve(jar.getFileName()), jar.toAbsolutePath());
      }
    }
    List<String> requests = new CopyOnWriteArrayList<>();
    HttpServer store =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    store.createContext(
        "/",
        exchange -> {
          try (exchange) {
            requests.add(exchange.getRequestURI().getPath());
            exchange.sendResponseHeaders(403, -1);
          }
        });
    store.start();
    String address = "127.0.0.1:" + store.getAddress().getPort();
    List<String> files =
        List.of("abfss://box@" + address + "/azure.parquet", "gs://bucket/google.parquet");

    try (ReferenceCatalog upstream = ReferenceCatalog.start(folder);
        RESTCatalog client = upstream.client()) {
      Table table = SmallFileTables.create(client, TABLE, 0);
      for (String file : files) {
        table
            .newAppend()
            .appendFile(
                DataFiles.builder(table.spec())
                    .withPath(file)
                    .withFileSizeInBytes(1)
                    .withRecordCount(1)
                    .build())
            .commit();
      }
      List<String> command =
          new ArrayList<>(
              List.of(
                  "verify",
                  "--table",
                  TABLE.toString(),
                  "--catalog-uri",
                  upstream.uri().toString()));
      Stream.of(
              "gcs.service.host=http://" + address,
              "gcs.project-id=test",
              "gcs.no-auth=true",
              "adls.connection-string." + address + "=http://" + address + "/account",
              "adls.auth.shared-key.account.name=account",
              "adls.auth.shared-key.account.key=dGVzdA==")
          .forEach(property -> command.addAll(List.of("--catalog-property", property)));
      // Google's SDK must not look for the metadata server of a cloud.
      Map<String, String> environment =
          Map.of(
              "NO_GCE_CHECK",
              "true",
              "GCE_METADATA_HOST",
              address,
              "SINTER_STORAGE_ROOTS",
              folder + "," + String.join(",", files));

      try (ChildProcess verify =
          sinter.start(folder, environment, command.toArray(String[]::new))) {
        assertThat(verify.awaitExit()).as(verify.err()).isOne();
        for (String file : files) {
          assertThat(verify.out()).as(verify.err()).contains(file + " cannot be read: ");
          assertThat(requests)
              .anyMatch(path -> path.endsWith(file.substring(file.lastIndexOf('/'))));
        }
      }
    } finally {
      store.stop(0);
    }
  }
}
