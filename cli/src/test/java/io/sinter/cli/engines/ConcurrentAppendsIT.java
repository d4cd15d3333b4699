package io.sinter.cli.engines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.cli.CommitInterceptingProxy;
import io.sinter.cli.ServerFixture;
import io.sinter.cluster.catalog.TableName;
import io.sinter.testing.outside.BusyTable;
import io.sinter.testing.outside.Spark;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.iceberg.catalog.Namespace;
import org.junit.jupiter.api.Test;

/** Other engines' appends on a table with {@code publish.rebase-appends}. */
class ConcurrentAppendsIT extends ServerFixture {
  private static final Map<String, String> REBASING =
      Map.of("sinter.publish.rebase-appends", "true", "commit.retry.num-retries", "0");

  @Test
  void eightPyIcebergProcessesLandEveryAppendWithoutARetry() {
    BusyTable table = busyTable();

    StreamingFixture.sideBySide(
        IntStream.range(0, 8)
            .mapToObj(
                process ->
                    () ->
                        table.appendWithPyIceberg(
                            folderFor("python" + process), server.catalogUri(), 15)));

    assertThat(table.failures()).isEmpty();
    assertThat(table.wrongRows()).isEmpty();
    assertThat(admin.describe(table.name()).at("/protection/commits-rebased").asInt()).isPositive();
  }

  /**
   * An overwrite that matches no file is an append, and its retry would remove what has come since.
   */
  @Test
  void sparkIsRebasedOnlyWhereItsJobVouchesForTheAppend() throws IOException {
    BusyTable table = busyTable();
    String name = "lake." + table.name();
    try (CommitInterceptingProxy between = new CommitInterceptingProxy(server.catalogUri());
        Spark spark = Spark.small(folderFor("spark"), between.uri())) {
      Consumer<String> overtaken =
          statement -> {
            CompletableFuture<Void> rival =
                between
                    .holdNextCommit(table.name().name())
                    .thenAccept(
                        goOn -> {
                          table.appendWithJava();
                          goOn.run();
                        });
            spark.sql(statement);
            rival.join();
          };

      assertThatThrownBy(
              () ->
                  overtaken.accept(
                      "INSERT OVERWRITE " + name + " PARTITION (part = 77) VALUES (-1, 0)"))
          .hasMessageContaining("CommitFailedException");
      spark.sql("SET `spark.sql.iceberg.snapshot-property.sinter.blind-append`=true");
      overtaken.accept("INSERT INTO " + name + " VALUES (-2, 77, 0)");

      assertThat(spark.sql("SELECT id FROM " + name + " WHERE id < 0"))
          .map(row -> row.path("id").asInt())
          .containsExactly(-2);
    }
  }

  private BusyTable busyTable() {
    client.createNamespace(Namespace.of(namespace));
    BusyTable table = new BusyTable(client, name("events"), true, REBASING);
    server.node().refresher().refresh(TableName.of("default", table.name()));
    return table;
  }

  private Path folderFor(String program) {
    try {
      return Files.createDirectories(folder.resolve(program));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
