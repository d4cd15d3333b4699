package io.sinter.engine.columnar;

import io.sinter.engine.order.RowOrder;
import io.sinter.engine.refusal.RefusedFile;
import io.sinter.engine.refusal.RefusedFileException;
import io.sinter.engine.rewrite.MergeTask;
import io.sinter.engine.rewrite.Source;
import io.sinter.engine.storage.MemoryBudget;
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
final class Partitioning {
  private final Table table;
  private final Schema schema;
  private final PartitionSpec spec;

  /** The positions in the spec of the fields that are not always null. */
  private final List<Integer> positions;

  Partitioning(MergeTask task) {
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
    return new RowOrder(
        fields()
            .map(
                field ->
                    new RowOrder.Field(
                        field.sourceId(),
                        field.transform(),
                        SortDirection.ASC,
                        NullOrder.NULLS_FIRST))
            .toList(),
        false,
        SortOrder.unsorted().orderId());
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
  void check(Source source) {
    fields().forEach(field -> check(source, field));
  }

  private void check(Source source, PartitionField field) {
    if (field.transform().isIdentity() && hasNullStruct(source, field.sourceId())) {
      throw disputed(source, field);
    }
    SpecTransform transform =
        new SpecTransform(field.transform(), schema.findType(field.sourceId()));
    if (!transform.mayBeDisputed()) {
      return;
    }
    AtomicInteger rows = new AtomicInteger();
    new ColumnScan(table, TypeUtil.select(schema, Set.of(field.sourceId())))
        .read(
            source.file(),
            block -> {
              int first = rows.getAndAdd(block.rows());
              for (int row = 0; row < block.rows(); row++) {
                if (!transform.isAgreed(block.column(0), row)
                    && !source.deleted().contains(first + row)) {
                  throw disputed(source, field);
                }
              }
            });
  }

  /**
   * Java's readers fill an identity partition's value in, and so show a struct where there is none.
   */
  private boolean hasNullStruct(Source source, int fieldId) {
    Columns columns = new Columns(table, TypeUtil.select(schema, Set.of(fieldId)));
    int structLevel =
        columns.leaves().get(0).maxDefinition() - (schema.findField(fieldId).isOptional() ? 1 : 0);
    AtomicBoolean found = new AtomicBoolean();
    if (structLevel > 0) {
      ColumnReader reader = ColumnReader.of(columns).get(0);
      try (ProjectedFile file =
          columns.open(source.file(), ReadLimits.forScans(Runnable::run, MemoryBudget.ofHeap()))) {
        for (InputRowGroup group; (group = file.next()) != null; ) {
          reader.read(
              group,
              0,
              group.rows(),
              Merge.mask(source.deleted(), group.firstRow(), group.rows()),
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

  private RefusedFileException disputed(Source source, PartitionField field) {
    return new RefusedFileException(
        source.file(),
        RefusedFile.Cause.TRANSFORM,
        "readers would not agree on %s of a value in the column %s, so it stays in its partition spec"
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
