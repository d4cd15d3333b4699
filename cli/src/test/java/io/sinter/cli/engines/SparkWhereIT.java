package io.sinter.cli.engines;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.ServerFixture;
import io.sinter.testing.TableFiles;
import io.sinter.testing.outside.Spark;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;

/** Sinter and Spark's {@code rewrite_data_files} are given the same conditions on one table. */
class SparkWhereIT extends ServerFixture {
  private static final String ZONE = "Asia/Tokyo";

  private static final List<String> FILTERS =
      List.of(
          "ts >= '2026-01-05'",
          "ts < timestamp '2026-01-04 09:00:00' and REGION = \"eu\"",
          "id between 25 and 44 or region is null",
          "not (region = 'eu' or id > 70)",
          "region not in ('eu') and home.zip like '1%'",
          "day = date_sub(date '2026-01-06', 1)",
          "lake.system.bucket(2, id) = 1 and amount > 79.5");

  @Test
  void bothRewriteTheSameFilesAndSparkThenReadsTheSameRows() {
    Map<String, String> zone = Map.of("spark.sql.session.timeZone", ZONE);
    try (Spark spark = Spark.small(folder.resolve("spark"), server.catalogUri(), zone)) {
      String name = namespace + ".events";
      spark.sql("CREATE NAMESPACE " + namespace);
      spark.sql(
          """
          CREATE TABLE %s (id bigint, ts timestamp, day date, region string, amount decimal(9,2),
            home struct<zip: string>) PARTITIONED BY (days(ts), region) TBLPROPERTIES (
            'write.delete.mode' = 'merge-on-read', 'sinter.time-zone' = '%s',
            'sinter.publish.max-wait' = '0s')"""
              .formatted(name, ZONE));
      insert(spark, name, 0, 30);
      insert(spark, name, 30, 60);
      spark.sql("ALTER TABLE %s DROP PARTITION FIELD region".formatted(name));
      spark.sql("ALTER TABLE %s ADD PARTITION FIELD bucket(2, id)".formatted(name));
      insert(spark, name, 60, 100);
      spark.sql("DELETE FROM %s WHERE id %% 13 = 0".formatted(name));
      String select = "SELECT * FROM %s ORDER BY id".formatted(name);
      List<JsonNode> rows = spark.sql(select);
      Table table = client.loadTable(name("events"));
      long start = table.currentSnapshot().snapshotId();
      Set<String> files = TableFiles.locations(TableFiles.data(table));

      for (String filter : FILTERS) {
        spark.sql(
            "CALL lake.system.rewrite_data_files(table => '%s', where => '%s', options => map('rewrite-all', 'true'))"
                .formatted(name, filter.replace("'", "\\'")));
        Set<String> bySpark = replacedSince(table, files, start);
        assertThat(bySpark).as(filter).isNotEmpty().hasSizeLessThan(files.size());

        JsonNode preview =
            sinter("compact", "--table", name, "--type", "full", "--where", filter, "-o", "json")
                .json();
        sinter("compact", "--table", name, "--type", "full", "--where", filter, "--force")
            .succeeded();

        assertThat(spark.sql(select)).as(filter).isEqualTo(rows);
        assertThat(replacedSince(table, files, start)).as(filter).isEqualTo(bySpark);
        assertThat(preview.at("/counts/files").asInt()).as(filter).isEqualTo(bySpark.size());
      }
    }
  }

  /** Ids rise with time, by two hours each. */
  private static void insert(Spark spark, String table, int from, int to) {
    spark.sql(
        """
        INSERT INTO %s SELECT id, ts, to_date(ts), elt(id %% 3 + 1, 'eu', 'us', NULL), id,
          named_struct('zip', concat(id, '00'))
        FROM (SELECT id, timestampadd(HOUR, 2 * id, timestamp '2026-01-01') ts FROM range(%d, %d))"""
            .formatted(table, from, to));
  }

  /** Those of the files that have left the table. It then rolls back to the snapshot. */
  private static Set<String> replacedSince(Table table, Set<String> files, long snapshot) {
    table.refresh();
    Set<String> replaced = new TreeSet<>(files);
    replaced.removeAll(TableFiles.locations(TableFiles.data(table)));
    table.manageSnapshots().rollbackTo(snapshot).commit();
    return replaced;
  }
}
