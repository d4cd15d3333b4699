package io.sinter.engine.columnar;

import io.sinter.engine.deletes.KeyBlock;
import io.sinter.engine.deletes.KeyColumns;
import io.sinter.engine.deletes.KeyReader;
import io.sinter.engine.deletes.RecordKeys;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Table;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Reads only the pages of a file's key columns. A file that it cannot read so goes as records. */
final class ColumnarKeys implements KeyReader {
  private static final BitSet NONE_DELETED = new BitSet();

  private final Columns columns;
  private final int width;
  private final ReadLimits limits;
  private final KeyReader records;

  /** Buffers outlast a file, since most files of an upsert table are smaller than they are. */
  private final Queue<Buffers> idle = new ConcurrentLinkedQueue<>();

  private record Buffers(List<ColumnReader> readers, KeyBlock block) {}

  ColumnarKeys(Table table, KeyColumns key, ReadLimits limits) {
    this.columns = new Columns(table, key.schema());
    this.width = key.width();
    this.limits = limits;
    this.records = new RecordKeys(table, key);
  }

  @Override
  public void read(ContentFile<?> file, Consumer<KeyBlock> sink) {
    ProjectedFile projected;
    try {
      if (columns.leaves().size() != width) {
        throw new NeedsRecords("a key column has a type that is never stored");
      }
      projected = columns.open(file, limits);
    } catch (NeedsRecords e) {
      records.read(file, sink);
      return;
    }
    Buffers buffers =
        Objects.requireNonNullElseGet(
            idle.poll(), () -> new Buffers(ColumnReader.of(columns), new KeyBlock(width)));
    for (InputRowGroup group; (group = projected.next()) != null; ) {
      for (int from = 0; from < group.rows(); from += KeyBlock.ROWS) {
        buffers.block().clear();
        for (int column = 0; column < width; column++) {
          Leaf leaf = columns.leaves().get(column);
          KeyBlock.Column keys = buffers.block().column(column);
          buffers
              .readers()
              .get(column)
              .read(
                  group,
                  from,
                  Math.min(KeyBlock.ROWS, group.rows() - from),
                  NONE_DELETED,
                  batch -> add(batch, leaf, keys));
        }
        sink.accept(buffers.block());
      }
    }
    idle.add(buffers);
  }

  private static void add(Batch batch, Leaf leaf, KeyBlock.Column keys) {
    Values values = batch.values;
    if (batch.isDense() && !leaf.isBytes() && !leaf.isFloatingPoint()) {
      if (batch.indexed) {
        keys.addAll(values.numbers, batch.ids, batch.entries);
      } else {
        keys.addAll(values.numbers, batch.entries);
      }
      return;
    }
    int value = 0;
    for (int entry = 0; entry < batch.entries; entry++) {
      if (!batch.isDense() && batch.definitions[entry] < leaf.maxDefinition()) {
        keys.addNull();
        continue;
      }
      int index = batch.indexOf(value++);
      if (leaf.isBytes()) {
        keys.add(values.data.array, values.starts[index], values.lengths[index]);
      } else {
        keys.add(withOneNaN(values.numbers[index], leaf.kind()));
      }
    }
  }

  private static long withOneNaN(long bits, PrimitiveTypeName kind) {
    return switch (kind) {
      case FLOAT -> Float.floatToIntBits(Float.intBitsToFloat((int) bits));
      case DOUBLE -> Double.doubleToLongBits(Double.longBitsToDouble(bits));
      default -> bits;
    };
  }
}
