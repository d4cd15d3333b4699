package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.policy.RowOrder;
import io.sinter.engine.internal.rewrite.MergeInput;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.engine.internal.rewrite.RefusedFile;
import io.sinter.engine.internal.rewrite.RefusedFileException;
import io.sinter.engine.internal.storage.MemoryBudget;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.jspecify.annotations.Nullable;

/** Puts rows into the partitions of a spec, by sorting them on its fields. */
final class Repartitioner {
  private final Table table;
  private final Schema schema;
  private final PartitionSpec spec;

  /** The positions in the spec of the fields that are not always null. */
  private final List<Integer> positions;

  Repartitioner(MergeTask task) {
    this.table = task.table();
    this.schema = task.schema();
    this.spec = task.spec();
    this.positions =
        IntStream.range(0, spec.fields().size())
            .filter(position -> hasValues(spec.fields().get(position)))
            .boxed()
            .toList();
  }

  RowOrder order() {
    Stream<RowOrder.Field> order =
        fields()
            .map(
                by ->
                    new RowOrder.Field(
                        by.sourceId(), by.transform(), SortDirection.ASC, NullOrder.NULLS_FIRST));
    return new RowOrder(order.toList(), false, SortOrder.unsorted().orderId());
  }

  /** Takes the results of the fields of {@link #order}. */
  StructLike tuple(List<@Nullable Object> results) {
    PartitionData tuple = new PartitionData(spec.partitionType());
    for (int field = 0; field < positions.size(); field++) {
      Object result = results.get(field);
      tuple.set(positions.get(field), result instanceof CharSequence ? result.toString() : result);
    }
    return tuple;
  }

  /** Refuses a source with a live row whose partition readers would not agree on. */
  void requireUnambiguous(MergeInput source) {
    fields().forEach(field -> requireUnambiguous(source, field));
  }

  private void requireUnambiguous(MergeInput source, PartitionField field) {
    if (field.transform().isIdentity() && hasNullStruct(source, field.sourceId())) {
      throw ambiguousPartition(source, field);
    }
    SpecTransform transform =
        new SpecTransform(field.transform(), schema.findType(field.sourceId()));
    if (!transform.mayBeAmbiguous()) {
      return;
    }
    AtomicInteger rows = new AtomicInteger();
    new ColumnScan(table, TypeUtil.select(schema, Set.of(field.sourceId())))
        .read(
            source.file(),
            block -> {
              int first = rows.getAndAdd(block.rows());
              for (int row = 0; row < block.rows(); row++) {
                if (!transform.isUnambiguous(block.column(0), row)
                    && !source.deleted().contains(first + row)) {
                  throw ambiguousPartition(source, field);
                }
              }
            });
  }

  /**
   * Java's readers fill an identity partition's value in, and so show a struct where there is none.
   */
  private boolean hasNullStruct(MergeInput source, int fieldId) {
    OutputColumns columns = new OutputColumns(table, TypeUtil.select(schema, Set.of(fieldId)));
    int structLevel =
        columns.leaves().get(0).maxDefinition() - (schema.findField(fieldId).isOptional() ? 1 : 0);
    AtomicBoolean found = new AtomicBoolean();
    if (structLevel > 0) {
      ColumnReader reader = ColumnReader.of(columns).get(0);
      try (ReadLimits limits = ReadLimits.forScans(Runnable::run, MemoryBudget.ofHeap());
          ProjectedFile file = columns.open(source.file(), limits)) {
        for (InputRowGroup group; (group = file.next()) != null; ) {
          reader.read(
              group,
              0,
              group.rows(),
              MergeOperation.deletedMask(source.deleted(), group.firstRow(), group.rows()),
              batch -> {
                if (!batch.isDense()
                    && Arrays.stream(batch.definitions, 0, batch.entries)
                        .anyMatch(level -> level < structLevel)) {
                  found.set(true);
                }
              });
        }
      }
    }
    return found.get();
  }

  private RefusedFileException ambiguousPartition(MergeInput source, PartitionField field) {
    return new RefusedFileException(
        source.file(),
        RefusedFile.Cause.TRANSFORM,
        "readers would not agree on the %s transform of a value in the column %s, so the file stays in its partition spec"
            .formatted(field.transform(), schema.findColumnName(field.sourceId())),
        null);
  }

  private Stream<PartitionField> fields() {
    return positions.stream().map(spec.fields()::get);
  }

  private boolean hasValues(PartitionField field) {
    return !field.transform().isVoid()
        && schema.findType(field.sourceId()).typeId() != Type.TypeID.UNKNOWN;
  }
}
