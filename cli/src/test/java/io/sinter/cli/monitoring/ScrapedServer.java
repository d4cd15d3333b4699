package io.sinter.cli.monitoring;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.sinter.cli.ServerFixture;
import io.sinter.cli.TestAdminClient;
import io.sinter.cluster.catalog.TableName;
import io.sinter.testing.SmallFileTables;
import java.io.IOException;
import java.nio.file.Files;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.ServiceFailureException;
import org.junit.jupiter.api.BeforeAll;

/** A server's metrics as it starts, and once it has seen some work and some trouble. */
abstract class ScrapedServer extends ServerFixture {
  String fresh;
  String used;

  @BeforeAll
  void work() throws IOException {
    fresh = scrape();
    namespace = "sales";
    Table orders = create("orders", 3, "sinter.enabled", "true", "sinter.lite.on-commit", "false");
    admin.ended(admin.start(name("orders"), "lite"));
    SmallFileTables.append(orders, 3);
    await().until(() -> scrape().contains("sinter_runs_bytes_total"));

    create("accounts", 0, "sinter.readable.enabled", "true", "sinter.erase.within", "30d");
    TestAdminClient engine = new TestAdminClient(server.catalogUri(), null);
    engine.send("GET", "/catalogs/none/v1/config", "").refused(404);
    // The catalog fails one request and stays up, since an outage would leave the table unscored.
    String unwritable = Files.createFile(folder.resolve("not-a-folder")).resolve("t").toString();
    assertThatThrownBy(
            () -> client.buildTable(name("t"), orders.schema()).withLocation(unwritable).create())
        .isInstanceOf(ServiceFailureException.class);
    // The look that the append set off may not have ended.
    server.node().refresher().refresh(TableName.of("default", name("orders")));
    used = await().until(this::scrape, text -> text.contains("status=\"5xx\""));
  }

  private String scrape() {
    return admin.send("GET", "/metrics", "").body();
  }
}
