package io.sinter.engine.internal.columnar;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.TestWarehouse;
import io.sinter.engine.internal.rewrite.MergeInput;
import io.sinter.engine.internal.rewrite.MergeResult;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.testing.ContentWriter;
import io.sinter.testing.RandomSchemas;
import io.sinter.testing.RandomValues;
import io.sinter.testing.Seeds;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.roaringbitmap.RoaringBitmap;

/**
 * Iceberg's generic reader and writer are the oracle. Try more seeds with {@code -Dseeds=2000}, or
 * one with {@code -Dfirst-seed=N -Dseeds=1}.
 */
class BothPathsTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  private Random random;

  static LongStream seeds() {
    return Seeds.range(10, 60);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void bothPathsGiveTheSameRowsAndMetrics(long seed) throws IOException {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    int version = random.nextInt(2, 4);
    RandomSchemas schemas = new RandomSchemas(random);
    Table table = WAREHOUSE.table(version, schemas.schema(version), PartitionSpec.unpartitioned());
    long avroBytes = 0;
    for (int left = random.nextInt(1, 5); left > 0; left--) {
      DataFile file = newFile(table, version);
      avroBytes += file.format() == FileFormat.AVRO ? file.fileSizeInBytes() : 0;
      table.newAppend().appendFile(file).commit();
      if (random.nextBoolean()) {
        evolve(table, schemas, version);
      }
    }
    chooseWriteProperties(table);
    List<MergeInput> sources = Merges.sources(table).stream().map(this::masked).toList();
    MergeTask task = Merges.task(table, sources, Merges.ONE_FILE, random.nextBoolean());

    MergeResult actual;
    try (ColumnarMerger merger =
        new ColumnarMerger(random.nextInt(1, 4), pick(1L << 20, 64L << 20))) {
      RewriteAttempt attempt = merger.attempt(task);
      actual =
          (seed % 3 == 0 ? attempt.spillingAll() : attempt).run(each -> merger.merge(task, each));
    }
    List<DataFile> expected = GenericMerge.of(task);

    String story = "seed " + seed + " " + table.schemas().values() + " " + table.properties();
    assertThat(Merges.rows(task, actual.outputs()))
        .as(story)
        .containsExactlyElementsOf(Merges.rows(task, expected));
    assertThat(actual.outputs().stream().map(Merges::metrics))
        .as(story)
        .isEqualTo(expected.stream().map(Merges::metrics).toList());
    for (DataFile output : actual.outputs()) {
      OutputAudit.assertSound(output);
    }
    Map<String, Long> paths = new HashMap<>(actual.inputBytesByPath());
    assertThat(paths.values().stream().mapToLong(Long::longValue).sum())
        .isEqualTo(sources.stream().mapToLong(source -> source.file().fileSizeInBytes()).sum());
    paths.keySet().removeAll(Set.of("columnar", "copied", "spilled"));
    assertThat(paths)
        .as(story)
        .isEqualTo(avroBytes == 0 ? Map.of() : Map.of("record: the file is AVRO", avroBytes));
  }

  private DataFile newFile(Table table, int version) throws IOException {
    Schema schema =
        version >= 3 && random.nextInt(3) == 0
            ? MetadataColumns.schemaWithRowLineage(table.schema())
            : table.schema();
    Set<Integer> repetitive =
        TypeUtil.indexById(schema.asStruct()).keySet().stream()
            .filter(id -> random.nextInt(4) == 0)
            .collect(Collectors.toSet());
    int count = random.nextInt(8) == 0 ? random.nextInt(2000, 5000) : random.nextInt(1, 300);
    List<Record> rows =
        new RandomValues(random, repetitive).rows(schema, random.nextInt(1000), count);
    return random.nextInt(10) == 0
        ? new ContentWriter(table).inFormat(FileFormat.AVRO).data(rows).get(0)
        : new RandomEncodings(random).write(table, rows);
  }

  /** Changes a field at any depth, inside lists and maps too. */
  private void evolve(Table table, RandomSchemas schemas, int version) {
    Schema schema = table.schema();
    Map<Integer, Integer> parents = TypeUtil.indexParents(schema.asStruct());
    List<Integer> ids = TypeUtil.indexById(schema.asStruct()).keySet().stream().sorted().toList();
    Types.NestedField field = schema.findField(ids.get(random.nextInt(ids.size())));
    String name = schema.findColumnName(field.fieldId());
    Integer parentId = parents.get(field.fieldId());
    Type parent = parentId == null ? schema.asStruct() : schema.findType(parentId);
    String parentName = parentId == null ? null : schema.findColumnName(parentId);
    String fresh = "n" + table.schemas().size();
    if (field.name().equals("key") || field.name().equals("id")) {
      return;
    }
    UpdateSchema update = table.updateSchema();
    Type wider = wider(field.type());
    if (!wider.equals(field.type())) {
      update.updateColumn(name, wider.asPrimitiveType());
    } else if (!parent.isStructType() || (field.isRequired() && random.nextBoolean())) {
      update.makeColumnOptional(name);
    } else {
      switch (random.nextInt(5)) {
        case 0 -> update.renameColumn(name, fresh).moveFirst(name);
        case 1 ->
            update.deleteColumn(name).addColumn(parentName, field.name(), schemas.type(version, 1));
        case 2 ->
            update.addColumn(
                parentName,
                fresh,
                Types.StringType.get(),
                null,
                version >= 3 ? Literal.of("unset") : null);
        default -> update.addColumn(parentName, fresh, schemas.type(version, 2));
      }
    }
    update.commit();
  }

  private static Type wider(Type type) {
    return switch (type.typeId()) {
      case INTEGER -> Types.LongType.get();
      case FLOAT -> Types.DoubleType.get();
      case DECIMAL -> {
        Types.DecimalType decimal = (Types.DecimalType) type;
        yield Types.DecimalType.of(Math.min(38, 2 * decimal.precision()), decimal.scale());
      }
      default -> type;
    };
  }

  private void chooseWriteProperties(Table table) {
    UpdateProperties update =
        table
            .updateProperties()
            .set(
                TableProperties.PARQUET_COMPRESSION,
                pick(RandomEncodings.CODECS.toArray(String[]::new)))
            .set(TableProperties.PARQUET_PAGE_VERSION, pick("v1", "v2"))
            .set(TableProperties.PARQUET_PAGE_SIZE_BYTES, pick("256", "4096", "1048576"))
            .set(TableProperties.PARQUET_PAGE_ROW_LIMIT, pick("30", "2500", "20000"))
            .set(TableProperties.PARQUET_DICT_SIZE_BYTES, pick("256", "4096", "2097152"))
            .set(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, pick("8192", "65536", "134217728"))
            .set(TableProperties.PARQUET_BLOOM_FILTER_MAX_BYTES, "2048")
            .set(
                TableProperties.DEFAULT_WRITE_METRICS_MODE,
                pick("truncate(16)", "truncate(16)", "truncate(2)", "full", "counts"));
    for (Types.NestedField column : table.schema().columns()) {
      if (column.type().isPrimitiveType()
          && column.type().typeId() != Type.TypeID.UNKNOWN
          && random.nextInt(3) == 0) {
        update.set(
            TableProperties.PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX + column.name(), "true");
      }
    }
    update.commit();
  }

  private MergeInput masked(MergeInput source) {
    RoaringBitmap deleted = new RoaringBitmap();
    int rows = (int) source.file().recordCount();
    double share = pick(0.0, 0.0, 0.0, 0.01, 0.5, 0.95);
    IntStream.range(0, rows).filter(row -> random.nextDouble() < share).forEach(deleted::add);
    if (random.nextInt(4) == 0) {
      deleted.add(pick(0L, random.nextLong(rows / 2 + 1)), pick((long) rows, rows / 2 + 1L));
    }
    return new MergeInput(source.file(), deleted);
  }

  @SafeVarargs
  private <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
