package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import io.sinter.testing.outside.PackagedSinter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Twenty million delete keys in 2,000 files, against five million rows, in a heap of 512 MB. */
class ManyKeysIT {
  private static final TableIdentifier TABLE = TableIdentifier.of("lab", "keys");
  private static final long ROWS = 5_000_000;
  private static final int DATA_FILES = 10;
  private static final int DELETE_FILES = 2000;
  private static final int KEYS_PER_FILE = 10_000;

  @TempDir Path folder;

  @Test
  void liteAndFullFinishWhileTheProxyAnswers() throws IOException {
    try (ReferenceCatalog upstream = ReferenceCatalog.start(folder);
        RESTCatalog client = upstream.client();
        PackagedSinter.Serving sinter =
            PackagedSinter.unpack(folder)
                .serve(
                    folder,
                    Map.of("SINTER_JAVA_OPTS", "-Xmx512m -XX:+ExitOnOutOfMemoryError"),
                    "--upstream",
                    upstream.uri().toString());
        RESTCatalog proxied = ReferenceCatalog.client(sinter.catalogUri(), Map.of())) {
      Table table = SmallFileTables.create(client, TABLE, 0, "sinter.small-file-size", "1KB");
      fill(table);
      long filled = table.currentSnapshot().snapshotId();
      TestAdminClient admin = new TestAdminClient(sinter.adminUri(), PackagedSinter.TOKEN);

      for (String type : List.of("lite", "full")) {
        table.manageSnapshots().rollbackTo(filled).commit();
        String id = admin.start(TABLE, type);
        AtomicInteger loadsDuringRun = new AtomicInteger();
        JsonNode run =
            await()
                .atMost(Duration.ofMinutes(10))
                .until(
                    () -> {
                      assertThat(proxied.loadTable(TABLE).uuid()).isEqualTo(table.uuid());
                      JsonNode now = admin.get("/api/v1/runs/" + id);
                      loadsDuringRun.addAndGet(
                          now.path("status").asText().equals("running") ? 1 : 0);
                      return now;
                    },
                    now -> now.hasNonNull("ended-at"));

        assertThat(run.path("status").asText()).as("%s", run).isEqualTo("success");
        assertThat(loadsDuringRun).hasPositiveValue();
        assertThat(TableFiles.equalityDeletes(table)).isEmpty();
        assertHoldsAllButEveryThirdId(table);
      }
    }
  }

  /** Each delete file spans all ids, so that no bounds rule it out. */
  private static void fill(Table table) {
    TableWriter writer = new TableWriter(table);
    for (long from = 0; from < ROWS; from += ROWS / DATA_FILES) {
      writer.append(TableWriter.rows(from, from + ROWS / DATA_FILES, id -> writer.row(id)));
    }
    RowDelta delta = table.newRowDelta();
    for (int file = 0; file < DELETE_FILES; file++) {
      int offset = file;
      List<Record> keys =
          TableWriter.rows(0, KEYS_PER_FILE, key -> writer.row(3 * (key * DELETE_FILES + offset)));
      writer.files().equalityDeletes(keys, "id").forEach(delta::addDeletes);
      if ((file + 1) % 100 == 0) {
        delta.commit();
        delta = table.newRowDelta();
      }
    }
  }

  private static void assertHoldsAllButEveryThirdId(Table table) throws IOException {
    BitSet expected = new BitSet();
    IntStream.range(0, (int) ROWS).filter(id -> id % 3 != 0).forEach(expected::set);
    BitSet found = new BitSet();
    int rows = 0;
    try (CloseableIterable<Record> records = IcebergGenerics.read(table).build()) {
      for (Record record : records) {
        found.set(Math.toIntExact(record.get(0, Long.class)));
        rows++;
      }
    }
    assertThat(rows).isEqualTo(expected.cardinality());
    found.xor(expected);
    assertThat(found.stream().limit(10)).as("ids that were lost or came back").isEmpty();
  }
}
