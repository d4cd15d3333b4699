package io.sinter.cli.engines;

import io.sinter.cli.ServerFixture;
import io.sinter.testing.outside.BusyTable;
import io.sinter.testing.outside.Spark;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A Spark job that Sinter has never seen starts to MERGE, beside an appender and Lite. */
class SparkMergeIT extends ServerFixture {
  private Spark spark;

  @BeforeAll
  void startSpark() {
    String silent = "spark.sql.catalog.silent";
    spark =
        Spark.small(
            folder,
            server.catalogUri(),
            Map.of(
                silent,
                "org.apache.iceberg.spark.SparkCatalog",
                silent + ".type",
                "rest",
                silent + ".uri",
                server.catalogUri().toString(),
                silent + ".rest-metrics-reporting-enabled",
                "false"));
  }

  @AfterAll
  void stopSpark() {
    spark.close();
  }

  /** The catalog {@code silent} sends no scan reports. */
  @ParameterizedTest
  @CsvSource({"lake,merge-on-read,3", "lake,copy-on-write,2", "silent,merge-on-read,2"})
  void newMergeJobGetsThrough(String catalog, String mode, int version) {
    spark.sql("USE " + catalog);
    Map<String, String> properties = new HashMap<>(MergedTable.LITE_ON_EVERY_COMMIT);
    properties.putAll(BusyTable.sparkWrites(mode, version));

    table(properties).assertNewMergeJobGetsThrough();
  }

  @Test
  void queriesAndInsertsDelayNoRewrite() {
    spark.sql("USE " + Spark.CATALOG);

    table(BusyTable.sparkWrites("merge-on-read", 2)).assertQueriesAndInsertsDelayNoRewrite("_file");
  }

  private MergedTable table(Map<String, String> properties) {
    return new MergedTable(
        client, admin, name("orders"), folder.resolve("warehouse"), properties, spark::sql);
  }
}
