package io.sinter.engine;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.cleanup.Cleanups;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.testing.TableWriter;
import java.time.LocalDate;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Builds tables whose partition column was dropped after deletes were written under it. */
public final class DroppedColumns {
  /** How rows were deleted. Positions are vectors in format version 3. */
  public enum Deletes {
    NONE,
    EQUALITY,
    POSITIONS
  }

  /** The jobs that write manifests. */
  public static final List<RunType> JOBS =
      List.of(RunType.MANIFESTS, RunType.LITE, RunType.MEDIUM, RunType.FULL, RunType.RETENTION);

  private static final LocalDate OLD = LocalDate.of(2000, 1, 1);
  private static final LocalDate YOUNG = LocalDate.of(2999, 1, 1);

  private DroppedColumns() {}

  public static Schema schema(Type part) {
    return new Schema(
        Types.NestedField.required(1, "id", Types.LongType.get()),
        Types.NestedField.optional(2, "day", Types.DateType.get()),
        Types.NestedField.optional(3, "part", part));
  }

  /** Partitioned by a string, which is then dropped. */
  public static Table table(TestWarehouse warehouse, int version, Deletes deletes) {
    Table table = filled(warehouse, version, deletes, Types.StringType.get(), "a", "b");
    drop(table);
    return table;
  }

  public static Table filled(
      TestWarehouse warehouse, int version, Deletes deletes, Type type, Object even, Object odd) {
    return filled(warehouse, version, deletes, type, spec -> spec.identity("part"), even, odd);
  }

  /**
   * The ids 0 to 99 in two partitions. The first commit has most of them, so Lite keeps its files.
   * The row 99 is old, and 4, 5 and 96 are deleted unless there are no deletes.
   */
  public static Table filled(
      TestWarehouse warehouse,
      int version,
      Deletes deletes,
      Type type,
      Consumer<PartitionSpec.Builder> partitioning,
      Object even,
      Object odd) {
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema(type));
    partitioning.accept(spec);
    Table table = warehouse.table(version, schema(type), spec.build());
    TableWriter writer = new TableWriter(table).sharingDeleteFiles();
    List<Record> rows =
        LongStream.range(0, 100)
            .mapToObj(id -> writer.row(id, id == 99 ? OLD : YOUNG, id % 2 == 0 ? even : odd))
            .toList();
    writer.append(rows.subList(0, 90));
    writer.append(rows.subList(90, 95));
    writer.append(rows.subList(95, 100));
    if (deletes == Deletes.EQUALITY) {
      writer.deleteKeys(List.of(rows.get(4), rows.get(5), rows.get(96)), "id");
      // The row 7 is in the other partition, and so stays.
      writer.deleteKeys(List.of(writer.row(7L, YOUNG, even)), "id");
    } else if (deletes == Deletes.POSITIONS) {
      writer.delete(row -> Set.of(4L, 5L, 96L).contains(row.id()));
    }
    return table;
  }

  public static void drop(Table table) {
    table.updateSpec().removeField(table.spec().fields().get(0).name()).commit();
    table.updateSchema().deleteColumn("part").commit();
  }

  /** As an expiry that cleans metadata does, once the column's snapshots are old. */
  public static void forgetOldSchemas(Table table) {
    table.newFastAppend().commit();
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).cleanExpiredMetadata(true).commit();
    if (FrozenTable.of(table).schemas().size() > 1) {
      throw new IllegalStateException("Iceberg kept the old schemas");
    }
  }

  public static Outcome run(Table table, RunType job) {
    return switch (job.toString()) {
      case "lite", "medium", "full" -> Compactions.run(table, job);
      case "retention" ->
          Cleanups.of(table).run(job, "retention.column", "day", "retention.keep", "1d");
      default -> Cleanups.of(table).run(job);
    };
  }

  /** The ids that the table must hold after a job. */
  public static List<Long> idsAfter(RunType job, Deletes deletes) {
    long end = job == RunType.RETENTION ? 99 : 100;
    return deletes == Deletes.NONE
        ? TestWarehouse.ids(0, end)
        : TestWarehouse.ids(0, end, 4, 5, 96);
  }
}
