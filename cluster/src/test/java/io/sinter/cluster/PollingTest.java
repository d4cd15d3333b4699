package io.sinter.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sinter.cluster.catalog.CatalogRateLimiter;
import io.sinter.cluster.catalog.SkippedTime;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.discovery.CatalogPoller;
import io.sinter.cluster.discovery.CommitRouting;
import io.sinter.cluster.discovery.TableStatus;
import io.sinter.testing.SmallFileTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;

class PollingTest extends NodeFixture {
  private final SkippedTime time = new SkippedTime();

  @Test
  void idleRoundReadsNoManifestAndACommitIsStillFound() throws IOException {
    // Too few files for Lite, which the scheduler can tell only from the manifests.
    Table orders = create("orders", 3, "sinter.enabled", "true");
    poll();
    Path list = Path.of(orders.currentSnapshot().manifestListLocation());
    Path hidden = Files.move(list, folder.resolve("hidden"));

    poll();

    assertThat(node.tables().status(name("orders")).problem()).isNull();
    assertThat(node.tables().status(name("orders")).checkedAt()).isEqualTo(clock.instant());
    assertThat(node.scheduler().due()).isEmpty();

    Files.move(hidden, list);
    SmallFileTables.append(orders, 9);
    poll();
    await().until(() -> node.scheduler().due().size() == 1);
    tickAfter(Duration.ZERO);
    assertThat(history(orders)).containsExactly("lite commit success");
    assertThat(node.refresher().refresh(name("orders")).orElseThrow().loaded().commits().path())
        .isEqualTo(CommitRouting.Path.DIRECT);
  }

  @Test
  void idleTableFollowsItsPolicyAndTheTime() {
    Table orders = create("orders", 3, "sinter.enabled", "true");
    assertThat(look().health().counts().fragments()).isEqualTo(3);

    orders.updateProperties().set("sinter.small-file-size", "1KB").commit();
    assertThat(look().loaded().sizes().small()).isEqualTo(1024);
    orders
        .updateProperties()
        .remove("sinter.small-file-size")
        .set("sinter.lite.min-files", "1")
        .set("sinter.lite.min-age", "5d")
        .commit();
    look();
    assertThat(node.scheduler().due()).isEmpty();

    clock.advance(Duration.ofDays(5));
    look();
    assertThat(node.scheduler().due()).hasSize(1);

    orders.updateProperties().set("sinter.target-file-size", "1KB").commit();
    assertThat(look().health().counts().fragments()).isZero();
  }

  @Test
  void refusalsSlowARoundDownAndChangeNoTable() throws IOException {
    create("orders", 2, "sinter.enabled", "true");
    TableName name = new TableName("busy", List.of("sales"), "orders");
    try (InterceptingCatalog front = new InterceptingCatalog(upstream.uri());
        CatalogPoller poller = poller(NodeFixture.SETTINGS.pollRate())) {
      catalogs.add(front.as("busy", Map.of()), properties -> {});
      TableStatus before = node.refresher().refresh(name).orElseThrow();
      CatalogRateLimiter limiter = poller.limiter("busy");
      front.quirk =
          (uri, real) -> {
            if (!uri.contains("/tables/")) {
              return real;
            }
            time.stop();
            return new InterceptingCatalog.Answer(429, "{\"message\": \"Slow down\"}");
          };

      clock.advance(NodeFixture.SETTINGS.pollInterval());
      poller.poll();
      await().until(limiter::isBackingOff);

      assertThat(limiter.rate()).isLessThan(NodeFixture.SETTINGS.pollRate() / 2.0 + 1);
      assertThat(node.statuses().status(name)).contains(before);

      front.quirk = (uri, real) -> real;
      time.resume();
      await().until(() -> node.tables().status(name).checkedAt().isAfter(before.checkedAt()));
      assertThat(node.tables().status(name).health()).isEqualTo(before.health());
      await().until(() -> !limiter.isBackingOff());
    }
  }

  @Test
  void roundKeepsToItsRate() {
    IntStream.range(0, 12).forEach(table -> create("t" + table, 0));

    try (CatalogPoller poller = poller(10)) {
      poller.poll();
      await().until(() -> poller.lastRound(CATALOG).isPresent());
    }

    // Three listings and twelve loads, of which only the first need not wait.
    assertThat(time.elapsed()).isEqualTo(Duration.ofMillis(1400));
    assertThat(node.statuses().statuses()).hasSize(12);
  }

  private CatalogPoller poller(int rate) {
    return new CatalogPoller(
        node.cluster(),
        catalogs,
        node.statuses(),
        node.refresher(),
        new CatalogPoller.Settings(NodeFixture.SETTINGS.pollInterval(), rate, time),
        new SimpleMeterRegistry(),
        clock);
  }

  private TableStatus look() {
    return node.refresher().refresh(name("orders")).orElseThrow();
  }
}
