package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.Row;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableGroup;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Test;

/** Appends that wait together at a running server, in front of a catalog that takes its time. */
class ConcurrentAppendsTest extends ServerFixture {
  private static final int WRITERS = 12;

  @Test
  void clientsWithTheSameCredentialsShareCommits() throws IOException {
    assertThat(commitsFor(writer -> "shared")).isLessThan(WRITERS / 2);
  }

  @Test
  void noClientsAppendIsSentWithAnothersCredentials() throws IOException {
    assertThat(commitsFor(writer -> "of-" + writer)).isEqualTo(WRITERS);
  }

  /** All append on one base, and never retry. Gives the number of commits that the catalog took. */
  private int commitsFor(IntFunction<String> token) throws IOException {
    Table table = create("events", 1, "sinter.publish.rebase-appends", "true");
    int before = FrozenTable.of(table).metadata().previousFiles().size();
    try (CloseableGroup clients = new CloseableGroup()) {
      List<Runnable> appends = new ArrayList<>();
      for (int writer = 1; writer <= WRITERS; writer++) {
        RESTCatalog own =
            ReferenceCatalog.client(
                server.catalogUri(),
                Map.of("header.Authorization", "Bearer " + token.apply(writer)));
        clients.addCloseable(own);
        Table handle = own.loadTable(name("events"));
        long id = writer;
        Runnable append = StaleCommits.append(handle, id);
        appends.add(
            () -> {
              append.run();
              long replied = handle.currentSnapshot().snapshotId();
              assertThat(Rows.located(handle, replied)).map(Row::id).contains(id);
            });
      }
      upstream.delayRequests(Duration.ofMillis(200));
      appends.stream()
          .map(append -> CompletableFuture.runAsync(append, task -> new Thread(task).start()))
          .toList()
          .forEach(CompletableFuture::join);
    } finally {
      upstream.delayRequests(Duration.ZERO);
    }
    assertThat(Rows.ids(table)).isEqualTo(SmallFileTables.ids(WRITERS + 1));
    await()
        .until(() -> admin.describe(name("events")).path("commit-path").asText().equals("proxy"));
    return FrozenTable.of(table).metadata().previousFiles().size() - before;
  }
}
