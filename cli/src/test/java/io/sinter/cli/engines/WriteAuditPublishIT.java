package io.sinter.cli.engines;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.ServerFixture;
import io.sinter.cli.TestAdminClient;
import io.sinter.testing.outside.Spark;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Spark publishes a branch after maintenance has stopped waiting for it, at each step. */
class WriteAuditPublishIT extends ServerFixture {
  @Test
  void fastForwardSucceedsWhereverMaintenanceLands() {
    // Spark's default, with which it creates a branch from the table as it last saw it.
    Map<String, String> caching =
        Map.of("spark.sql.catalog." + Spark.CATALOG + ".cache-enabled", "true");
    try (Spark spark = Spark.small(folder.resolve("spark"), server.catalogUri(), caching)) {
      spark.sql("CREATE NAMESPACE " + namespace);
      for (String mode : List.of("copy-on-write", "merge-on-read")) {
        String name = mode.substring(0, 4);
        String table = namespace + "." + name;
        spark.sql(
            """
            CREATE TABLE %s (id bigint, part int) PARTITIONED BY (part) TBLPROPERTIES (
              'format-version' = '3', 'write.update.mode' = '%s', 'sinter.enabled' = 'true',
              'sinter.lite.on-commit' = 'false', 'sinter.publish.max-wait' = '0s',
              'sinter.expire.older-than' = '0s', 'sinter.delete-delay' = '0s')"""
                .formatted(table, mode));
        spark.sql("INSERT INTO %s VALUES (1, 0), (2, 1)".formatted(table));
        spark.sql("INSERT INTO %s VALUES (3, 0), (4, 1)".formatted(table));

        run(name, "full");
        spark.sql("ALTER TABLE %s CREATE BRANCH audit".formatted(table));
        run(name, "full");
        spark.sql("INSERT INTO %s.branch_audit VALUES (5, 0)".formatted(table));
        spark.sql("REFRESH TABLE " + table);
        spark.sql("UPDATE %s.branch_audit SET id = 30 WHERE id = 3".formatted(table));
        run(name, "full");
        run(name, "expire");
        spark.sql("REFRESH TABLE " + table);
        assertThat(ids(spark, table)).containsExactly(1L, 2L, 3L, 4L);
        spark.sql(
            "CALL %s.system.fast_forward('%s', 'main', 'audit')".formatted(Spark.CATALOG, table));

        assertThat(ids(spark, table)).containsExactly(1L, 2L, 4L, 5L, 30L);
        assertThat(
                admin.describe(name(name)).at("/protection/conflicts-from-maintenance").asInt(-1))
            .isZero();
      }
    }
  }

  private void run(String table, String job) {
    String id =
        admin
            .post(TestAdminClient.table(name(table)) + "/runs", Map.of("type", job))
            .expect(202)
            .path("id")
            .asText();
    JsonNode run = admin.ended(id);
    assertThat(run.path("status").asText()).as("%s", run).isEqualTo("success");
  }

  private static List<Long> ids(Spark spark, String table) {
    return spark.sql("SELECT id FROM %s ORDER BY id".formatted(table)).stream()
        .map(row -> row.path("id").asLong())
        .toList();
  }
}
