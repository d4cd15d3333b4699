package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.engine.internal.storage.Json;
import io.sinter.testing.outside.ChildProcess;
import io.sinter.testing.outside.Python;
import io.sinter.testing.outside.Spark;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** PyIceberg and Spark evolve tables, and are the judges of their cost and of their expiry. */
class EvolvedTableIT extends ServerFixture {
  @Test
  void costIsWhatRunsDoAndTheWriterGoesOnWithFewerSchemasAndSpecs() {
    try (ChildProcess writer =
        Python.start(folder, "evolving_writer.py", server.catalogUri(), namespace + ".events")) {
      JsonNode written = step(writer, "written");
      assertThat(written.path("schemas")).hasSize(9);
      assertThat(written.path("specs")).hasSize(2);

      JsonNode cost = json("policy set enabled=true --dry-run").at("/estimate/total");
      JsonNode expired = json("expire --older-than 0s --metadata-age 0s --force");
      assertThat(expired.toString()).contains("\"schemas\":7", "\"specs\":1");
      JsonNode merged = admin.ended(admin.start(name("events"), "medium"));
      assertThat(cost.path("partitions").asInt()).isEqualTo(2);
      assertThat(cost.path("rewritten-files")).isEqualTo(written.path("files"));
      assertThat(cost.path("rewritten-bytes"))
          .isEqualTo(merged.findPath("removed").path("data-bytes"));

      writer.writeLine("go on");
      JsonNode evolved = step(writer, "evolved");
      assertThat(evolved.path("ids")).hasToString("[0,1,2,3,4,5,6,7,8,9,10]");
      assertThat(evolved.path("schemas")).hasToString("[3,8,9]");
      assertThat(evolved.path("specs")).hasToString("[1,2]");
      assertThat(evolved.path("tagged")).hasToString("[4,5]");
    }
  }

  @Test
  void sparkReadsAndWritesOnWithTheTableThatItHadLoaded() {
    Map<String, String> caching =
        Map.of("spark.sql.catalog." + Spark.CATALOG + ".cache-enabled", "true");
    try (Spark spark = Spark.small(folder.resolve("spark"), server.catalogUri(), caching)) {
      String table = namespace + ".events";
      spark.sql("CREATE NAMESPACE " + namespace);
      for (String statement :
          List.of(
              "CREATE TABLE %s (id bigint, part int) PARTITIONED BY (part)",
              "ALTER TABLE %s REPLACE PARTITION FIELD part WITH bucket(2, id)",
              "ALTER TABLE %s ADD COLUMN note string",
              "INSERT INTO %s VALUES (1, 0, 'kept')",
              "ALTER TABLE %s CREATE TAG audit",
              "ALTER TABLE %s DROP COLUMN part",
              "ALTER TABLE %s RENAME COLUMN note TO remark",
              "INSERT INTO %s VALUES (2, 'new')")) {
        spark.sql(statement.formatted(table));
      }

      assertThat(json("expire --older-than 0s --metadata-age 0s --force").toString())
          .contains("\"schemas\":2", "\"specs\":1");

      spark.sql("INSERT INTO %s VALUES (3, 'later')".formatted(table));
      spark.sql("REFRESH TABLE " + table);
      assertThat(spark.sql("SELECT remark FROM %s ORDER BY id".formatted(table)))
          .extracting(row -> row.path("remark").asText())
          .containsExactly("kept", "new", "later");
      assertThat(spark.sql("SELECT * FROM %s VERSION AS OF 'audit'".formatted(table)))
          .hasToString("[{\"id\":1,\"part\":0,\"note\":\"kept\"}]");
      assertThat(spark.sql("SELECT partition FROM %s.all_data_files".formatted(table)))
          .isNotEmpty();
    }
  }

  private JsonNode json(String line) {
    return sinter((line + " -o json --namespace " + namespace).split(" ")).json();
  }

  private static JsonNode step(ChildProcess writer, String name) {
    return Json.read(
        writer.awaitOutput(Pattern.compile("(?m)^" + name + " (.*\\})$")).group(1), JsonNode.class);
  }
}
