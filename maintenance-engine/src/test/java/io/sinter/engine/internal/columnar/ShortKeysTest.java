package io.sinter.engine.internal.columnar;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.RowOrderAssertions;
import io.sinter.engine.TestWarehouse;
import io.sinter.engine.internal.policy.RowOrder;
import io.sinter.engine.internal.rewrite.MergeResult;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Keys of a few numbers are written a column at a time in blocks that have no null, and row by row
 * in the others. Both kinds of block meet in each sort here.
 */
class ShortKeysTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "flag", Types.BooleanType.get()),
          optional(3, "int", Types.IntegerType.get()),
          optional(4, "long", Types.LongType.get()),
          optional(5, "float", Types.FloatType.get()),
          optional(6, "double", Types.DoubleType.get()),
          optional(7, "narrow", Types.LongType.get()));

  private static Table table;
  private static List<Record> rows;

  @TempDir Path folder;

  @BeforeAll
  static void writeTable() {
    table = WAREHOUSE.table(2, SCHEMA, PartitionSpec.unpartitioned());
    TableWriter writer = new TableWriter(table);
    Random random = new Random(1);
    long[] longs = {Long.MIN_VALUE, Long.MAX_VALUE, -1, 0, 1, 1L << 32, 255, 256};
    int[] ints = {Integer.MIN_VALUE, Integer.MAX_VALUE, -1, 0, 1, 256};
    double[] doubles = {Double.NaN, Double.NEGATIVE_INFINITY, Double.MAX_VALUE, -0.0, 0, -1.5, 2};
    rows =
        TableWriter.rows(
            0,
            9000,
            id -> {
              Record row =
                  writer.row(
                      id,
                      random.nextBoolean(),
                      ints[random.nextInt(ints.length)],
                      longs[random.nextInt(longs.length)],
                      (float) doubles[random.nextInt(doubles.length)],
                      doubles[random.nextInt(doubles.length)],
                      1000L + 16L * random.nextInt(300));
              if (id > 7000) {
                row.set(1 + random.nextInt(6), null);
              }
              return row;
            });
    writer.append(rows);
  }

  /** A minus stands for descending. The fields lie at each offset, and across the two words. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "flag -int long",
        "-double -flag float",
        "int -flag -long",
        "float -int flag -flag",
        "flag -narrow",
        "narrow",
        "-long double"
      })
  void orderIsIcebergs(String fields) throws IOException {
    SortOrder.Builder builder = SortOrder.builderFor(SCHEMA);
    for (String field : fields.split(" ")) {
      builder = field.startsWith("-") ? builder.desc(field.substring(1)) : builder.asc(field);
    }
    SortOrder order = builder.build();
    List<RowOrder.Field> terms =
        order.fields().stream()
            .map(
                by ->
                    new RowOrder.Field(
                        by.sourceId(), by.transform(), by.direction(), by.nullOrder()))
            .toList();
    MergeTask task = Merges.task(table, Merges.sources(table), Merges.ONE_FILE, false);

    try (ColumnarMerger merger = new ColumnarMerger(2, 1 << 20, folder)) {
      MergeResult sorted =
          merger.sort(task, new RowOrder(terms, false, 1), new InMemoryOutputFile());

      assertThat(Merges.rows(task, sorted.outputs()).stream().map(row -> row.get("id")))
          .isEqualTo(
              rows.stream()
                  .sorted(RowOrderAssertions.comparator(SCHEMA, order))
                  .map(row -> row.get(0))
                  .toList());
    }
  }
}
