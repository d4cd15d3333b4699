package io.sinter.engine.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.BulkDeletionFailureException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.StorageCredential;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The real SDK before a server that refuses, or finds nothing. S3IT has a real server. */
class StorageIOTest {
  private static final String FILE = "s3://bucket/table/data/file";

  private final List<String> keysUsed = new CopyOnWriteArrayList<>();
  private final Map<String, String> properties = new HashMap<>();
  private HttpServer server;
  private volatile int status = 404;
  private volatile String code = "NoSuchKey";

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            String signature = exchange.getRequestHeaders().getFirst("Authorization");
            keysUsed.add(signature.replaceAll(".*Credential=(\\w+)/.*", "$1"));
            boolean head = exchange.getRequestMethod().equals("HEAD");
            exchange.sendResponseHeaders(status, head ? -1 : 0);
            if (!head) {
              exchange
                  .getResponseBody()
                  .write(("<Error><Code>" + code + "</Code></Error>").getBytes(UTF_8));
            }
          }
        });
    server.start();
    properties.putAll(keys("own"));
    properties.put("s3.endpoint", "http://127.0.0.1:" + server.getAddress().getPort());
    properties.put("s3.path-style-access", "true");
    properties.put("s3.region", "us-east-1");
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  @Test
  void missingFileIsSaidToBeMissing() {
    InputFile file = open().newInputFile(FILE);

    assertThat(file.exists()).isFalse();
    assertThatThrownBy(() -> read(file))
        .isInstanceOf(NotFoundException.class)
        .hasMessageContaining(FILE);
  }

  @ParameterizedTest
  @CsvSource({"403, AccessDenied", "403, InvalidAccessKeyId", "400, ExpiredToken"})
  @Tag("slow")
  void denialIsNeitherAMissingFileNorAnEmptyFolder(int status, String code) {
    this.status = status;
    this.code = code;
    StorageIO io = open();

    Stream.<Runnable>of(
            () -> io.newInputFile(FILE).exists(),
            () -> io.newInputFile(FILE).getLength(),
            () -> read(io.newInputFile(FILE)),
            () -> io.listPrefix(FILE).forEach(file -> {}),
            () -> io.deleteFile(FILE))
        .forEach(
            request ->
                assertThatThrownBy(request::run)
                    .isInstanceOf(UncheckedIOException.class)
                    .hasMessageContainingAll("Storage denies", FILE));
    assertThatThrownBy(() -> io.deleteFiles(List.of(FILE)))
        .isInstanceOf(BulkDeletionFailureException.class);
  }

  @Test
  void longestPrefixChoosesTheKeysUnderAnyScheme() {
    StorageIO io = open();
    io.setCredentials(
        List.of(
            StorageCredential.create("s3://bucket/table/data", keys("data")),
            StorageCredential.create("s3://bucket/table", keys("table"))));

    Stream.of(
            FILE,
            "s3a://bucket/table/data/file",
            "s3://bucket/table/metadata/file",
            "s3://other/file")
        .forEach(location -> io.newInputFile(location).exists());

    assertThat(keysUsed).containsExactly("data", "data", "table", "own");
  }

  @Test
  void deleteThatIcebergWouldSkipOrMisdirectIsRefused() {
    for (String name : List.of(FILE + "#1", FILE + "?x")) {
      assertThatThrownBy(() -> open().deleteFile(name)).hasMessageContaining("another object");
      assertThatThrownBy(() -> open().deleteFiles(List.of(name)))
          .cause()
          .hasMessageContaining("another object");
    }
    properties.put("s3.delete-enabled", "false");
    assertThatThrownBy(() -> open().deleteFiles(List.of(FILE)))
        .cause()
        .hasMessageContaining("s3.delete-enabled");

    assertThat(keysUsed).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"gs://bucket/file, iceberg-gcp-bundle", "oss://bucket/file, io-impl"})
  void otherStoreNamesWhatItNeeds(String location, String needed) {
    assertThatThrownBy(() -> open().newInputFile(location))
        .hasMessageContainingAll(location, needed, "addons");
  }

  private StorageIO open() {
    StorageIO io = new StorageIO();
    io.initialize(properties);
    return io;
  }

  private static Map<String, String> keys(String id) {
    return Map.of("s3.access-key-id", id, "s3.secret-access-key", "secret");
  }

  private static void read(InputFile file) {
    try (InputStream stream = file.newStream()) {
      stream.readAllBytes();
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }
}
