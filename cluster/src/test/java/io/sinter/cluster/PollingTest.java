package io.sinter.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sinter.cluster.catalog.Pace;
import io.sinter.cluster.catalog.SkippedTime;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.watch.CommitTrail;
import io.sinter.cluster.watch.Poller;
import io.sinter.cluster.watch.TableStatus;
import io.sinter.testing.SmallFiles;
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
    SmallFiles.append(orders, 9);
    poll();
    await().until(() -> node.scheduler().due().size() == 1);
    tickAfter(Duration.ZERO);
    assertThat(history(orders)).containsExactly("lite commit success");
    assertThat(node.watcher().look(name("orders")).orElseThrow().loaded().commits().path())
        .isEqualTo(CommitTrail.Path.DIRECT);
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
    try (Front front = new Front(upstream.uri());
        Poller poller = poller(NodeSettings.DEFAULT.pollRate())) {
      catalogs.add(front.as("busy", Map.of()), properties -> {});
      TableStatus before = node.watcher().look(name).orElseThrow();
      Pace pace = poller.pace("busy");
      front.quirk =
          (uri, real) -> {
            if (!uri.contains("/tables/")) {
              return real;
            }
            time.stop();
            return new Front.Answer(429, "{\"message\": \"Slow down\"}");
          };

      clock.advance(NodeSettings.DEFAULT.pollInterval());
      poller.poll();
      await().until(pace::isBackingOff);

      assertThat(pace.rate()).isLessThan(NodeSettings.DEFAULT.pollRate() / 2.0 + 1);
      assertThat(node.directory().status(name)).contains(before);

      front.quirk = (uri, real) -> real;
      time.resume();
      await().until(() -> node.tables().status(name).checkedAt().isAfter(before.checkedAt()));
      assertThat(node.tables().status(name).health()).isEqualTo(before.health());
      await().until(() -> !pace.isBackingOff());
    }
  }

  @Test
  void roundKeepsToItsRate() {
    IntStream.range(0, 12).forEach(table -> create("t" + table, 0));

    try (Poller poller = poller(10)) {
      poller.poll();
      await().until(() -> poller.lastRound(CATALOG).isPresent());
    }

    // Three listings and twelve loads, of which only the first need not wait.
    assertThat(time.elapsed()).isEqualTo(Duration.ofMillis(1400));
    assertThat(node.directory().statuses()).hasSize(12);
  }

  private Poller poller(int rate) {
    return new Poller(
        node.cluster(),
        catalogs,
        node.directory(),
        node.watcher(),
        new Poller.Settings(NodeSettings.DEFAULT.pollInterval(), rate, time),
        new SimpleMeterRegistry(),
        clock);
  }

  private TableStatus look() {
    return node.watcher().look(name("orders")).orElseThrow();
  }
}
