package io.sinter.cli.catalogs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sinter.cli.StaleCommits;
import io.sinter.cli.catalogs.FaultyGateway.Answer;
import io.sinter.cli.catalogs.FaultyGateway.Request;
import io.sinter.cli.config.Setting;
import io.sinter.cluster.catalog.TableName;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.CloseableGroup;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Appends that wait in one line, in front of a catalog that is slow or throttles. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class FaultyAppendsTest {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final CloseableGroup started = new CloseableGroup();
  private FaultyGateway gateway;
  private MultiCatalogServer lake;
  private RESTCatalog direct;
  private RESTCatalog client;

  @BeforeAll
  void start(@TempDir Path folder) throws IOException {
    ReferenceCatalog upstream = ReferenceCatalog.start(folder);
    gateway = new FaultyGateway(upstream.uri());
    MultiCatalogServer.Entry entry =
        new MultiCatalogServer.Entry(gateway.uri().toString(), Map.of(), Map.of());
    lake =
        new MultiCatalogServer(
            folder, Map.of("default", entry), Map.of(Setting.METADATA_MEMORY, "16MB"));
    direct = upstream.client();
    client = ReferenceCatalog.client(lake.uri("default"), Map.of());
    Stream.of(client, direct, lake, gateway, upstream).forEach(started::addCloseable);
  }

  @AfterEach
  void mend() {
    gateway.script = Request::pass;
  }

  @AfterAll
  void stop() throws IOException {
    threads.shutdownNow();
    started.close();
  }

  @Test
  void appendThatLandedInABatchWhoseReplyIsTooLargeToShareIsNotSentAgain() throws Exception {
    TableIdentifier name = create("large");
    List<Runnable> appends = staleAppends(name, 6);
    List<String> commits = new CopyOnWriteArrayList<>();
    AtomicInteger padded = new AtomicInteger();
    gateway.script =
        request -> {
          if (!request.isCommit()) {
            return request.pass();
          } else if (commits.isEmpty()) {
            LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
          }
          commits.add(request.body());
          Answer answer = request.pass();
          if (addedSnapshots(request.body()) == 1) {
            return answer;
          }
          padded.incrementAndGet();
          return new Answer(answer.status(), answer.body() + " ".repeat(8 << 20));
        };

    for (Future<?> append : appends.stream().map(threads::submit).toList()) {
      append.get();
    }

    assertThat(padded).hasPositiveValue();
    assertThat(commits.stream().mapToLong(FaultyAppendsTest::addedSnapshots).sum()).isEqualTo(6);
    assertThat(Rows.ids(direct.loadTable(name))).isEqualTo(SmallFileTables.ids(7));
  }

  @Test
  void commitThatHangsDoesNotHoldUpTheLine() throws Exception {
    TableIdentifier name = create("hanging");
    List<Runnable> appends = staleAppends(name, 2);
    CompletableFuture<Boolean> arrived = new CompletableFuture<>();
    CompletableFuture<Boolean> released = new CompletableFuture<>();
    gateway.script =
        request -> {
          if (request.isCommit() && arrived.complete(true)) {
            released.join();
          }
          return request.pass();
        };
    Future<?> hanging = threads.submit(appends.get(0));
    arrived.join();

    try {
      // Less than the 30 s after which an append goes on without its turn.
      threads.submit(appends.get(1)).get(25, TimeUnit.SECONDS);
    } finally {
      released.complete(true);
    }

    hanging.get();
    assertThat(Rows.ids(direct.loadTable(name))).containsExactly(0L, 1L, 2L);
  }

  private TableIdentifier create(String table) {
    TableIdentifier name = TableIdentifier.of("events", table);
    SmallFileTables.create(client, name, 1, "sinter.publish.rebase-appends", "true");
    await()
        .until(
            () ->
                lake.server
                    .node()
                    .statuses()
                    .maintainedLocally(TableName.of("default", name))
                    .isPresent());
    return name;
  }

  private List<Runnable> staleAppends(TableIdentifier name, int count) {
    return LongStream.rangeClosed(1, count)
        .mapToObj(id -> StaleCommits.append(client.loadTable(name), id))
        .toList();
  }

  private static long addedSnapshots(String commit) {
    return Pattern.compile("add-snapshot").matcher(commit).results().count();
  }
}
