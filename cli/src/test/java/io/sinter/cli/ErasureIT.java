package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.TableFiles;
import io.sinter.testing.outside.Spark;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Spark writes and deletes, Sinter erases, and Spark reads what is left. */
class ErasureIT extends ErasureFixture {
  private Spark spark;

  @BeforeAll
  void startSpark() {
    spark = Spark.small(folder, server.catalogUri());
  }

  @AfterAll
  void stopSpark() {
    spark.close();
  }

  @ParameterizedTest
  @CsvSource({"merge-on-read, 2", "merge-on-read, 3", "copy-on-write, 2"})
  void deletedAddressIsInNoFileOfTheTableOrTheStore(String mode, int version) {
    String name = namespace + ".people";
    spark.sql("CREATE NAMESPACE " + namespace);
    spark.sql(
        """
        CREATE TABLE %s (id bigint, email string, shard int) USING iceberg PARTITIONED BY (shard)
        TBLPROPERTIES ('format-version' = '%d', 'write.delete.mode' = '%s',
          'sinter.publish.max-wait' = '0s', 'write.parquet.bloom-filter-enabled.column.email' = 'true')
        """
            .formatted(name, version, mode));
    spark.sql(
        "INSERT INTO %s SELECT id, if(id = 7, '%s', concat(id, '@keep.me')), int(id %% 3) FROM range(900)"
            .formatted(name, address()));
    admin.ended(admin.start(name("people"), "full"));
    spark.sql("DELETE FROM %s WHERE email = '%s'".formatted(name, address()));
    Table table = client.loadTable(name("people"));
    Set<String> untouched =
        TableFiles.locations(
            TableFiles.data(table).stream()
                .filter(file -> file.partition().get(0, Integer.class) != 1)
                .toList());
    assertThat(inTable(table))
        .extracting(Path::toString)
        .anyMatch(file -> file.endsWith(".parquet"))
        .anyMatch(file -> file.endsWith(".avro"));

    assertThat(erase("people", "--within", "0s", "--force").out())
        .contains("Nothing holds deleted rows.");

    assertErased(table);
    assertThat(TableFiles.locations(TableFiles.data(table))).hasSize(3).containsAll(untouched);
    spark.sql("INSERT INTO %s VALUES (900, '900@keep.me', 0)".formatted(name));
    assertThat(spark.sql("SELECT email FROM %s ORDER BY id".formatted(name)))
        .extracting(row -> row.path("email").asText())
        .isEqualTo(
            LongStream.rangeClosed(0, 900)
                .filter(id -> id != 7)
                .mapToObj(id -> id + "@keep.me")
                .toList());
  }
}
