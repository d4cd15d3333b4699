package io.sinter.cli.engines;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.sinter.cli.CommandResult;
import io.sinter.cli.ServerFixture;
import io.sinter.testing.FileUriIO;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.outside.Spark;
import io.sinter.testing.outside.Trino;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.PartitionStatisticsFile;
import org.apache.iceberg.Table;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Spark's and Trino's planners judge the statistics that Sinter carries and computes. */
class StatisticsIT extends ServerFixture {
  private static final int ROWS = 60_000;
  private static final int NAMES = 200;
  private static final Offset<Long> ROUNDING = Offset.offset(1L);

  /** Each has fewer values than the smallest sketch holds, so every engine counts them exactly. */
  private static final Map<String, Long> SMALL_COLUMNS =
      Map.of(
          "part",
          2L,
          "name",
          (long) NAMES,
          "price",
          301L,
          "large",
          303L,
          "day",
          305L,
          "seen",
          307L,
          "ratio",
          309L,
          "flag",
          2L,
          "bytes",
          311L);

  private Spark spark;
  private Trino trino;

  @BeforeAll
  void startEngines() {
    spark =
        Spark.small(
            folder,
            server.catalogUri(),
            Map.of(
                "spark.sql.cbo.enabled",
                "true",
                "spark.sql.catalog." + Spark.CATALOG + ".io-impl",
                FileUriIO.class.getName()));
    trino = Trino.start(folder, server.catalogUri(), Map.of());
  }

  @AfterAll
  void stopEngines() {
    spark.close();
    trino.close();
  }

  @Test
  void sparksStatisticsSurviveCompactionAndBothExpiries() {
    String table = createInSpark();
    assertThat(rowsThatSparkExpectsOfOneName(table)).isEqualTo(ROWS);
    call("compute_table_stats", table, "");
    call("compute_partition_stats", table, "");
    Map<String, Long> before = estimatesInTrino(table);
    assertThat(before).containsAllEntriesOf(SMALL_COLUMNS);

    force("compact", table, "--type", "lite");
    call("expire_snapshots", table, ", older_than => TIMESTAMP '2200-01-01 00:00:00'");
    force("compact", table, "--type", "full");
    force("expire", table, "--older-than", "0s", "--delete-delay", "0s");

    assertThat(load().snapshots()).hasSize(1);
    assertThat(rowsThatSparkExpectsOfOneName(table)).isCloseTo(ROWS / NAMES, ROUNDING);
    assertThat(estimatesInTrino(table)).isEqualTo(before);
    assertPartitionStatisticsAreTrue(table);
    // Each engine reads the carried file of its kind, and adds to it.
    trino.sql("INSERT INTO %s SELECT * FROM %s WHERE id < 1000".formatted(table, table));
    call("compute_partition_stats", table, "");
    assertThat(estimatesInTrino(table)).containsAllEntriesOf(SMALL_COLUMNS);
    assertPartitionStatisticsAreTrue(table);
  }

  @Test
  void bothEnginesUseSintersStatisticsAndTrinoAddsToThem() {
    String table = createInSpark();
    spark.sql("DELETE FROM %s WHERE id %% 10 = 7".formatted(table));
    Map<String, Long> left = new HashMap<>(SMALL_COLUMNS);
    left.put("name", NAMES * 9L / 10);

    assertThat(sinter("statistics", "--table", table).succeeded().out())
        .contains("Would sketch 10 columns", "partition statistics");
    assertThat(load().statisticsFiles()).isEmpty();
    force("statistics", table);

    assertThat(rowsThatSparkExpectsOfOneName(table)).isCloseTo(ROWS / left.get("name"), ROUNDING);
    assertThat(estimatesInTrino(table)).containsAllEntriesOf(left);
    assertThat(estimatesInTrino(table).get("id")).isCloseTo(ROWS * 9L / 10, withinPercentage(3));
    assertPartitionStatisticsAreTrue(table);

    // Any value that Trino hashes differently would now count twice.
    trino.sql("INSERT INTO %s SELECT * FROM %s".formatted(table, table));
    assertThat(estimatesInTrino(table)).containsAllEntriesOf(left);
    assertThat(estimatesInTrino(table).get("id")).isCloseTo(ROWS * 9L / 10, withinPercentage(5));

    force("compact", table, "--type", "full");
    String standalone =
        CommandResult.of(
                Map.of(),
                "statistics",
                "--table",
                table,
                "--force",
                "--catalog-uri",
                upstream.uri().toString())
            .succeeded()
            .out();
    assertThat(standalone).contains("sketches of 10 columns").containsPattern("read 54,?000 rows");
    assertThat(rowsThatSparkExpectsOfOneName(table)).isCloseTo(2L * ROWS / NAMES, ROUNDING);
  }

  @Test
  void writerThatNeverRetriesDoesNotFailBesideTheJob() {
    Table table = create("busy", 3, "commit.retry.num-retries", "0");
    AtomicInteger rows = new AtomicInteger(3);
    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> {
              while (!done.get()) {
                SmallFileTables.append(table, 1);
                rows.incrementAndGet();
              }
            },
            task -> new Thread(task).start());
    try {
      for (int run = 0; run < 3; run++) {
        force("statistics", namespace + ".busy");
      }
    } finally {
      done.set(true);
      writer.join();
    }
    force("statistics", namespace + ".busy");

    assertThat(Rows.ids(table)).isEqualTo(SmallFileTables.ids(rows.get()));
    assertThat(table.statisticsFiles())
        .filteredOn(file -> file.snapshotId() == table.currentSnapshot().snapshotId())
        .singleElement()
        .extracting(file -> file.blobMetadata().get(0).properties().get("ndv"))
        .isEqualTo(String.valueOf(rows.get()));
  }

  private String createInSpark() {
    String table = namespace + ".facts";
    client.createNamespace(name("facts").namespace());
    spark.sql(
        """
        CREATE TABLE %s (id bigint, part int, name string, price decimal(9,2), large decimal(30,4),
          day date, seen timestamp, ratio double, flag boolean, bytes binary)
        PARTITIONED BY (part) LOCATION 'file://%s'
        TBLPROPERTIES ('write.delete.mode' = 'merge-on-read', 'sinter.publish.max-wait' = '0s')"""
            .formatted(table, folder.resolve("warehouse").resolve(table)));
    for (int from = 0; from < ROWS; from += ROWS / 3) {
      spark.sql(
          """
          INSERT INTO %s SELECT id, id DIV 7 %% 2, concat('name ', id %% %d), id %% 301 - 150.25,
            (id %% 303 - 150) * 1000000000000000000.5, date_add(DATE '1969-06-01', int(id DIV 10 %% 305)),
            timestamp_seconds(id %% 307), id %% 309 / 7, id %% 3 = 0, binary(string(id %% 311))
          FROM range(%d, %d)"""
              .formatted(table, NAMES, from, from + ROWS / 3));
    }
    return table;
  }

  private Table load() {
    return client.loadTable(name("facts"));
  }

  private void call(String procedure, String table, String arguments) {
    spark.sql(
        "CALL %s.system.%s(table => '%s'%s)".formatted(Spark.CATALOG, procedure, table, arguments));
  }

  private void force(String command, String table, String... flags) {
    List<String> words = new ArrayList<>(List.of(command, "--table", table, "--force"));
    words.addAll(List.of(flags));
    sinter(words.toArray(String[]::new)).succeeded();
  }

  /**
   * The planner divides the rows of the files by the column's distinct values, if it knows them.
   */
  private long rowsThatSparkExpectsOfOneName(String table) {
    String plan =
        spark
            .sql("EXPLAIN COST SELECT id FROM %s WHERE name = 'name 5'".formatted(table))
            .get(0)
            .path("plan")
            .asText();
    Matcher filter = Pattern.compile("Filter .*rowCount=([\\d.E+]+)").matcher(plan);
    assertThat(filter.find()).as(plan).isTrue();
    return (long) Double.parseDouble(filter.group(1));
  }

  private Map<String, Long> estimatesInTrino(String table) {
    return trino.sql("SHOW STATS FOR " + table).stream()
        .map(row -> row.substring(1).split(", "))
        .filter(cells -> !cells[2].equals("null"))
        .collect(toMap(cells -> cells[0], cells -> (long) Double.parseDouble(cells[2])));
  }

  /** Spark reads the file, and compares it with what it finds in the manifests. */
  private void assertPartitionStatisticsAreTrue(String table) {
    Table loaded = load();
    String file =
        loaded.partitionStatisticsFiles().stream()
            .filter(one -> one.snapshotId() == loaded.currentSnapshot().snapshotId())
            .map(PartitionStatisticsFile::path)
            .findFirst()
            .orElseThrow();
    String query =
        """
        SELECT partition.part, %s AS row_count, %s AS files, total_data_file_size_in_bytes,
          position_delete_record_count, position_delete_file_count
        FROM %s ORDER BY 1""";
    spark.sql(
        "CREATE OR REPLACE TEMPORARY VIEW stored USING parquet OPTIONS (path '%s')"
            .formatted(file));
    assertThat(spark.sql(query.formatted("data_record_count", "data_file_count", "stored")))
        .hasSize(2)
        .isEqualTo(spark.sql(query.formatted("record_count", "file_count", table + ".partitions")));
  }
}
