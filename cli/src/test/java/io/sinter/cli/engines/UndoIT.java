package io.sinter.cli.engines;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.ServerFixture;
import io.sinter.testing.outside.Spark;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Spark writes the table, changes it after each run, judges the undo, and then expires history. */
class UndoIT extends ServerFixture {
  @Test
  void sparkGetsItsRowsAndFilesBackAndItsOwnExpiryKeepsThem() {
    String table = namespace + ".events";
    String all = "SELECT *, _row_id, _last_updated_sequence_number FROM " + table + " ORDER BY id";
    String insert =
        "INSERT INTO %s SELECT id, date_sub(current_date(), IF(id %% 4 = 0, 99, 0)), id * 7 %% 10 FROM range(%d, %d, 1, 1)";
    try (Spark spark = Spark.small(folder, server.catalogUri())) {
      spark.sql("CREATE NAMESPACE " + namespace);
      spark.sql(
          "CREATE TABLE %s (id bigint, day date, score bigint) TBLPROPERTIES ('format-version' = '3', 'write.delete.mode' = 'merge-on-read', 'sinter.publish.max-wait' = '0s')"
              .formatted(table));
      spark.sql(insert.formatted(table, 0, 20));
      spark.sql(insert.formatted(table, 20, 40));
      List<JsonNode> before = spark.sql(all);

      String retention = run("retention", "--table", table, "--column", "day", "--keep", "30d");
      assertThat(spark.sql(all)).hasSize(30);
      spark.sql(insert.formatted(table, 40, 60));
      run("undo", retention);
      assertThat(spark.sql(all)).hasSize(60).startsWith(before.toArray(JsonNode[]::new));

      String layout =
          "SELECT sort_array(collect_list(id)) AS ids FROM %s WHERE id <> 7 GROUP BY _file ORDER BY ids"
              .formatted(table);
      List<JsonNode> files = spark.sql(layout);
      spark.sql("ALTER TABLE " + table + " WRITE ORDERED BY score");
      String full = run("compact", "--table", table, "--type", "full");
      assertThat(spark.sql(layout)).hasSize(1);
      spark.sql("DELETE FROM " + table + " WHERE id = 7");
      List<JsonNode> rows = spark.sql(all);
      run("undo", full);
      assertThat(spark.sql(layout)).hasSize(5).isEqualTo(files);

      JsonNode expired =
          spark
              .sql(
                  "CALL %s.system.expire_snapshots('%s', TIMESTAMP '2200-01-01 00:00:00')"
                      .formatted(Spark.CATALOG, table))
              .get(0);
      assertThat(expired.path("deleted_data_files_count").asInt()).isEqualTo(8);
      assertThat(spark.sql(all)).hasSize(59).isEqualTo(rows);
    }
  }

  private String run(String... command) {
    String[] args =
        Stream.concat(Stream.of(command), Stream.of("--force", "-o", "json"))
            .toArray(String[]::new);
    JsonNode run = sinter(args).json();
    assertThat(run.path("status").asText()).as(run.toString()).isEqualTo("success");
    return run.path("id").asText();
  }
}
