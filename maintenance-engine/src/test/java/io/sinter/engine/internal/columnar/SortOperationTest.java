package io.sinter.engine.internal.columnar;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import io.sinter.engine.RowOrderAssertions;
import io.sinter.engine.TestWarehouse;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.RowOrder;
import io.sinter.engine.internal.rewrite.MergeInput;
import io.sinter.engine.internal.rewrite.MergeResult;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.engine.internal.rewrite.RowMap;
import io.sinter.engine.internal.storage.LocalIO;
import io.sinter.engine.internal.storage.MemoryBudget;
import io.sinter.testing.RandomSchemas;
import io.sinter.testing.RandomValues;
import io.sinter.testing.Row;
import io.sinter.testing.Rows;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Term;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

class SortOperationTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();
  private static final long LEAST_MEMORY = 1 << 20;

  /** About forty times what the least memory sorts at once, with some very long rows. */
  private static Table large;

  private static List<Row> largeRows;

  @TempDir Path spills;
  @TempDir Path maps;

  @BeforeAll
  static void writeLargeTable() {
    Schema schema =
        new Schema(
            required(1, "id", Types.LongType.get()),
            optional(2, "key", Types.StringType.get()),
            optional(3, "tags", Types.ListType.ofOptional(4, Types.StringType.get())));
    large = WAREHOUSE.table(2, schema, PartitionSpec.unpartitioned());
    Random random = new Random(1);
    TableWriter writer = new TableWriter(large);
    for (int file = 0; file < 4; file++) {
      writer
          .inFormat(file == 2 ? FileFormat.AVRO : FileFormat.PARQUET)
          .append(
              TableWriter.rows(
                  file * 10_000L,
                  (file + 1) * 10_000L,
                  id ->
                      writer.row(
                          id,
                          id % 50 == 0
                              ? null
                              : "shared\0".repeat(60) + random.nextInt(1 + (int) id / 4),
                          random
                              .ints(id % 9000 == 1 ? 5000 : id % 3, 0, 9)
                              .mapToObj(tag -> tag == 0 ? null : "t" + tag)
                              .toList())));
    }
    large.replaceSortOrder().desc("key").commit();
    largeRows = inOrderOfIds(large);
  }

  static List<Type> types() {
    return RandomSchemas.primitives(3);
  }

  @ParameterizedTest
  @MethodSource("types")
  @Tag("slow")
  void everyTransformDirectionAndNullOrderIsIcebergs(Type type) throws IOException {
    Schema schema =
        new Schema(
            required(1, "id", Types.LongType.get()),
            optional(2, "outer", Types.StructType.of(optional(3, "value", type))));
    Table table = WAREHOUSE.table(3, schema, PartitionSpec.unpartitioned());
    List<Record> records = new RandomValues(new Random(1)).rows(schema, 0, 300);
    new TableWriter(table).append(records);
    MergeTask task = Merges.task(table, Merges.sources(table), Merges.ONE_FILE, false);

    try (ColumnarMerger merger = new ColumnarMerger(1, 64 << 20, spills)) {
      for (Term term : RowOrderAssertions.terms("outer.value", type)) {
        for (SortDirection direction : SortDirection.values()) {
          for (NullOrder nulls : NullOrder.values()) {
            SortOrder order = SortOrder.builderFor(schema).sortBy(term, direction, nulls).build();
            RowOrder.Field field =
                new RowOrder.Field(3, order.fields().get(0).transform(), direction, nulls);

            MergeResult merged =
                sort(
                    merger,
                    task,
                    new RowOrder(List.of(field), false, 1),
                    UUID.randomUUID().toString());

            assertThat(Merges.rows(task, merged.outputs()).stream().map(row -> row.get("id")))
                .as("%s", order)
                .isEqualTo(
                    records.stream()
                        .sorted(RowOrderAssertions.comparator(schema, order))
                        .map(row -> row.get(0))
                        .toList());
          }
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {LEAST_MEMORY, 8 << 20, 512 << 20})
  @Tag("slow")
  void rowsAndTheirMapAreTheSameHoweverOftenTheySpill(long memory) throws IOException {
    List<MergeInput> sources = Merges.sources(large);
    sources.get(0).deleted().add(0L, 3000L);
    sources.get(1).deleted().add(0L, 10_000L);
    sources.get(2).deleted().add(5, 17, 9999);
    MergeTask task = Merges.task(large, sources, 32 << 10, false);
    List<Row> expected =
        largeRows.stream()
            .filter(
                row ->
                    !sources
                        .get((int) row.id() / 10_000)
                        .deleted()
                        .contains((int) row.id() % 10_000))
            .sorted(
                Comparator.comparing(
                    Row::record, RowOrderAssertions.comparator(large.schema(), large.sortOrder())))
            .toList();

    List<DataFile> outputs;
    try (ColumnarMerger merger = new ColumnarMerger(2, memory, spills)) {
      outputs = sort(merger, task, orderOf(large), "map").outputs();
    }

    assertThat(outputs).hasSizeGreaterThan(2);
    assertThat(Merges.rows(task, outputs)).isEqualTo(expected.stream().map(Row::values).toList());
    Map<String, RoaringBitmap> places = new HashMap<>();
    int next = 0;
    for (DataFile output : outputs) {
      OutputAudit.assertSound(output);
      for (int position = 0; position < output.recordCount(); position++) {
        if (expected.get(next++).id() % 5 == 0) {
          places.computeIfAbsent(output.location(), key -> new RoaringBitmap()).add(position);
        }
      }
    }
    RoaringBitmap fifths =
        RoaringBitmap.bitmapOf(IntStream.range(0, 2100).map(row -> 5 * row).toArray());
    RowMap map = RowMap.read(new LocalIO().newInputFile(maps.resolve("map").toString()));
    Map<String, RoaringBitmap> translated = new HashMap<>();
    sources.forEach(source -> map.remap(source.file().location(), fifths, translated));
    assertThat(translated).isEqualTo(places);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  @Tag("slow")
  void spillsHaveNoNameAreFewAndAreClosedWhereverTheSortIsCancelled() {
    try (ColumnarMerger merger = new ColumnarMerger(2, LEAST_MEMORY, spills)) {
      List<Long> open = new CopyOnWriteArrayList<>();
      AtomicInteger checkpoints = new AtomicInteger();
      sortLarge(
          merger,
          () -> {
            if (checkpoints.incrementAndGet() % 100 == 0) {
              open.add(openSpills());
              assertThat(spills).isEmptyDirectory();
            }
          });
      assertThat(open.stream().max(Long::compare).orElseThrow()).isBetween(2L, 30L);
      assertThat(openSpills()).isZero();

      for (int percent : List.of(10, 50, 99)) {
        AtomicInteger left = new AtomicInteger(checkpoints.get() * percent / 100);
        assertThatThrownBy(
                () ->
                    sortLarge(
                        merger,
                        () -> {
                          if (left.decrementAndGet() == 0) {
                            throw new CancellationException();
                          }
                        }))
            .isInstanceOf(CancellationException.class);
        assertThat(openSpills()).isZero();
      }
    }
  }

  @Test
  void valuesLargerThanOneWriteComeBackFromASpill() throws IOException {
    Table table = WAREHOUSE.table(2);
    TableWriter writer = new TableWriter(table);
    List<Record> records =
        TableWriter.rows(0, 12, id -> writer.row(id, "p" + id, id + "x".repeat(1_100_000)));
    records.forEach(writer::append);
    table.replaceSortOrder().desc("id").commit();
    MergeTask task = Merges.task(table, Merges.sources(table), Merges.ONE_FILE, false);

    try (ColumnarMerger nowhere = new ColumnarMerger(1, 24 << 20, spills.resolve("absent"));
        ColumnarMerger merger = new ColumnarMerger(1, 24 << 20, spills)) {
      assertThatThrownBy(() -> sort(nowhere, task, orderOf(table), "none"))
          .hasMessageContaining("Cannot spill");
      List<DataFile> outputs = sort(merger, task, orderOf(table), "map").outputs();

      assertThat(Merges.rows(task, outputs).stream().map(row -> row.get("text").hashCode()))
          .isEqualTo(
              IntStream.range(0, 12)
                  .mapToObj(row -> records.get(11 - row).get(2).hashCode())
                  .toList());
    }
  }

  @Test
  void spillFolderThatCannotBeWrittenIsNamedAndTheMemoryReturned() {
    Path absent = spills.resolve("absent");
    try (ColumnarMerger merger = new ColumnarMerger(1, LEAST_MEMORY, absent)) {
      assertThatThrownBy(() -> sortLarge(merger, () -> {}))
          .hasMessageStartingWith("Cannot spill to " + absent);
      merger.memory().reserve(LEAST_MEMORY, () -> fail("The memory is still held")).close();
    }
  }

  @Test
  void otherWorkGetsMemoryWhileALargeSortGoesOn() {
    try (ColumnarMerger merger = new ColumnarMerger(1, LEAST_MEMORY, spills)) {
      CompletableFuture<Void> waiting = new CompletableFuture<>();
      CompletableFuture<Void> done = new CompletableFuture<>();
      Runnable other =
          () -> {
            try (MemoryBudget.Lease lease =
                merger.memory().reserve(LEAST_MEMORY, () -> waiting.complete(null))) {
              done.complete(null);
            }
          };

      assertThatThrownBy(
              () ->
                  sortLarge(
                      merger,
                      () -> {
                        if (!waiting.isDone()) {
                          new Thread(other).start();
                          waiting.join();
                        } else if (done.isDone()) {
                          throw new CancellationException("The other work came first");
                        }
                      }))
          .hasMessage("The other work came first");
    }
  }

  private void sortLarge(ColumnarMerger merger, Runnable checkpoint) {
    MergeTask task = Merges.task(large, Merges.sources(large), 32 << 10, false);
    sort(
        merger,
        new MergeTask(
            task.table(),
            task.schema(),
            task.spec(),
            task.partition(),
            task.sources(),
            task.targetFileSize(),
            false,
            task.newFile(),
            checkpoint::run,
            task.footers()),
        orderOf(large),
        UUID.randomUUID().toString());
  }

  private MergeResult sort(ColumnarMerger merger, MergeTask task, RowOrder order, String map) {
    return merger.sort(task, order, new LocalIO().newOutputFile(maps.resolve(map).toString()));
  }

  private long openSpills() {
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
      return descriptors.filter(this::isSpill).count();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean isSpill(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).startsWith(spills);
    } catch (IOException closedMeanwhile) {
      return false;
    }
  }

  private static RowOrder orderOf(Table table) {
    return RowOrder.of(table, Policy.of(table)).orElseThrow();
  }

  private static List<Row> inOrderOfIds(Table table) {
    return Rows.located(table).stream().sorted(Comparator.comparingLong(Row::id)).toList();
  }
}
