package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.outside.PackagedSinter;
import io.sinter.testing.outside.Python;
import io.sinter.testing.outside.Spark;
import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The main job, with real clients: TPC-H's lineitem, as Trino's port of dbgen generates it. */
class LineitemIT {
  private static final TableIdentifier TABLE = TableIdentifier.of("tpch", "lineitem");
  private static final int APPENDS = 300;
  private static final String SOURCE = "lineitem.tbl";
  private static final String DIGEST =
      "SELECT count(*) AS total, string(sum(cast(xxhash64(*) AS decimal(38)))) AS digest FROM tpch.lineitem";

  @TempDir Path folder;

  @Test
  void smallAppendsOfPyIcebergAreCompactedOnceTheTableIsEnabled() throws IOException {
    List<String> lines =
        StreamSupport.stream(new LineItemGenerator(0.05, 1, 1).spliterator(), false)
            .map(LineItem::toLine)
            .toList();
    Files.write(folder.resolve(SOURCE), lines);
    try (ReferenceCatalog upstream = ReferenceCatalog.start(folder);
        PackagedSinter.Serving sinter =
            PackagedSinter.shared().serve(folder, "--upstream", upstream.uri().toString());
        Spark spark = Spark.small(folder, sinter.catalogUri())) {
      TestAdminClient admin = new TestAdminClient(sinter.adminUri(), PackagedSinter.TOKEN);

      pyIceberg("write", sinter);
      assertThat(pyIceberg("check", sinter))
          .isEqualTo(lines.size() + " rows in " + APPENDS + " files");
      JsonNode before = spark.sql(DIGEST).get(0);
      assertThat(before.path("total").asInt()).isEqualTo(lines.size());
      JsonNode sick = admin.describe(TABLE);
      assertThat(sick.path("data-files").asInt()).isEqualTo(APPENDS);
      assertThat(sick.at("/health/score").asInt()).isLessThan(70);
      assertThat(admin.get("/api/v1/runs").path("runs")).isEmpty();

      pyIceberg("enable", sinter);
      await()
          .atMost(Duration.ofMinutes(3))
          .until(() -> admin.describe(TABLE).at("/health/score").asInt() == 100);

      assertThat(admin.get("/api/v1/runs").findValuesAsText("trigger"))
          .isNotEmpty()
          .doesNotContain("manual");
      assertThat(pyIceberg("check", sinter)).isEqualTo(lines.size() + " rows in 1 files");
      assertThat(spark.sql(DIGEST)).containsExactly(before);
      assertThat(sinter.process().err()).doesNotContain("WARN", "ERROR");
    }
  }

  private String pyIceberg(String action, PackagedSinter.Serving sinter) {
    return Python.run(
        folder, "lineitem.py", action, sinter.catalogUri(), folder.resolve(SOURCE), APPENDS);
  }
}
