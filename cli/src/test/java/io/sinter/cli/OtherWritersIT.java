package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.TableFiles;
import io.sinter.testing.outside.PackagedSinter;
import io.sinter.testing.outside.Python;
import io.sinter.testing.outside.Spark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files of PyArrow, DuckDB and Spark go in, and all three read what comes out. */
class OtherWritersIT {
  private static final TableIdentifier TABLE = TableIdentifier.of("lab", "mixed");
  private static final int ROWS_PER_FILE = 3000;
  private static final String CREATE =
      """
      CREATE TABLE lab.mixed (id bigint NOT NULL, small int, flag boolean, ratio float,
        price decimal(9, 2), huge decimal(30, 4), day date, moment timestamp, text string,
        blob binary, tags array<string>, counts map<string, int>,
        point struct<x: double, near: array<bigint>>)
      TBLPROPERTIES ('write.parquet.bloom-filter-enabled.column.text' = 'true')""";
  private static final String DIGEST =
      "SELECT string(sum(cast(xxhash64(to_json(struct(*))) AS decimal(38)))) AS digest, count(*) AS total FROM ";

  @TempDir Path folder;

  @Test
  void everyReaderGetsTheRowsOfEveryWriter() throws IOException {
    try (ReferenceCatalog upstream = ReferenceCatalog.start(folder);
        RESTCatalog client = upstream.client();
        PackagedSinter.Serving sinter =
            PackagedSinter.shared().serve(folder, "--upstream", upstream.uri().toString());
        Spark spark = Spark.small(folder, sinter.catalogUri())) {
      TestAdminClient admin = new TestAdminClient(sinter.adminUri(), PackagedSinter.TOKEN);
      List<String> files = Python.run(folder, "other_writers.py", "write", folder).lines().toList();
      spark.sql("CREATE NAMESPACE lab");
      spark.sql(CREATE);
      Table table = client.loadTable(TABLE);
      adopt(table, files);
      int rows = files.size() * ROWS_PER_FILE;

      assertThat(full(admin)).containsExactly("columnar");
      assertThat(check(table, 1)).isEqualTo(rows);

      spark.sql("CREATE TABLE lab.copy AS SELECT * FROM lab.mixed");
      spark.sql("INSERT INTO lab.mixed SELECT * FROM lab.copy");
      List<JsonNode> twice =
          spark.sql(DIGEST + "(SELECT * FROM lab.copy UNION ALL SELECT * FROM lab.copy)");
      Map.of("zstd", "v2", "snappy", "v1", "gzip", "v2", "lz4_raw", "v1")
          .forEach(
              (codec, version) -> {
                table
                    .updateProperties()
                    .set(TableProperties.PARQUET_COMPRESSION, codec)
                    .set(TableProperties.PARQUET_PAGE_VERSION, version)
                    .commit();

                assertThat(full(admin)).containsExactly("columnar");

                assertThat(check(table, 2)).as(codec).isEqualTo(2 * rows);
                assertThat(spark.sql(DIGEST + "lab.mixed")).as(codec).isEqualTo(twice);
              });
    }
  }

  /** These files have no field ids, so their columns go by name. */
  private static void adopt(Table table, List<String> files) throws IOException {
    table
        .updateProperties()
        .set(
            TableProperties.DEFAULT_NAME_MAPPING,
            NameMappingParser.toJson(MappingUtil.create(table.schema())))
        .commit();
    AppendFiles append = table.newAppend();
    for (String file : files) {
      append.appendFile(
          DataFiles.builder(table.spec())
              .withPath(file)
              .withFileSizeInBytes(Files.size(Path.of(file)))
              .withRecordCount(ROWS_PER_FILE)
              .build());
    }
    append.commit();
  }

  /** Runs Full, and gives the paths that its inputs took. */
  private static List<String> full(TestAdminClient admin) {
    JsonNode run = admin.ended(admin.start(TABLE, "full"));
    assertThat(run.path("status").asText()).as("%s", run).isEqualTo("success");
    return run.path("input-bytes-by-path").propertyStream().map(Map.Entry::getKey).toList();
  }

  private int check(Table table, int copies) {
    Stream<String> files = TableFiles.locations(TableFiles.data(table)).stream();
    return Integer.parseInt(
        Python.run(
            folder,
            "other_writers.py",
            Stream.concat(Stream.of("check", copies), files).toArray()));
  }
}
