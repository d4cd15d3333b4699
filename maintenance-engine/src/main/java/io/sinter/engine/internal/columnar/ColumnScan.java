package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.deletes.KeyBlock;
import io.sinter.engine.internal.deletes.KeyReader;
import io.sinter.engine.internal.storage.MemoryBudget;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;

/**
 * Reads a few columns of data or delete files, none of them in a list or a map, in the table's
 * types. Only the pages of those columns are fetched.
 */
public final class ColumnScan implements KeyReader {
  private static final BitSet NONE_DELETED = new BitSet();

  private final OutputColumns columns;
  private final List<Type> types = new ArrayList<>();
  private final Executor storage;
  private final MemoryBudget memory;
  private final long reservedBytes;

  /** Buffers outlast a file, since most files of an upsert table are smaller than they are. */
  private final Queue<Buffers> idle = new ConcurrentLinkedQueue<>();

  private record Buffers(List<ColumnReader> readers, KeyBlock block) {}

  /** It fetches on the calling thread. */
  public ColumnScan(Table table, Schema schema) {
    this(table, schema, Runnable::run, MemoryBudget.ofHeap());
  }

  ColumnScan(Table table, Schema schema, Executor storage, MemoryBudget memory) {
    this.columns = new OutputColumns(table, schema);
    this.storage = storage;
    this.memory = memory;
    this.reservedBytes = 0;
    collectTypes(schema.asStruct());
  }

  private ColumnScan(ColumnScan failed, long reservedBytes) {
    this.columns = failed.columns;
    this.storage = failed.storage;
    this.memory = failed.memory;
    this.reservedBytes = reservedBytes;
    types.addAll(failed.types);
  }

  @Override
  public long reservedBytes() {
    return reservedBytes;
  }

  @Override
  public Optional<KeyReader> withMoreMemory(RuntimeException failure) {
    return MemoryExceededException.behind(failure)
        .flatMap(exceeded -> exceeded.bytesAfter(reservedBytes))
        .map(bytes -> new ColumnScan(this, bytes));
  }

  @Override
  public void read(ContentFile<?> file, Consumer<KeyBlock> sink) {
    if (reservedBytes == 0) {
      scan(file, sink);
      return;
    }
    // What is reserved is enough for one file at a time.
    synchronized (this) {
      scan(file, sink);
    }
  }

  private void scan(ContentFile<?> file, Consumer<KeyBlock> sink) {
    Buffers buffers =
        Objects.requireNonNullElseGet(
            idle.poll(), () -> new Buffers(ColumnReader.of(columns), new KeyBlock(types.size())));
    try (ReadLimits limits = ReadLimits.forScans(storage, memory, reservedBytes);
        ProjectedFile projected = columns.open(file, limits)) {
      for (InputRowGroup group; (group = projected.next()) != null; ) {
        double fitting = limits.windowBytes() / Math.max(1, group.decodedBytes() / group.rows());
        int rows = (int) Math.max(1, Math.min(KeyBlock.ROWS, fitting));
        for (int from = 0; from < group.rows(); from += rows) {
          fill(buffers, group, from, Math.min(rows, group.rows() - from), limits.memory());
          sink.accept(buffers.block());
        }
      }
    }
    idle.add(buffers);
  }

  private void fill(Buffers buffers, InputRowGroup group, int from, int rows, ReadMemory room) {
    buffers.block().clear();
    int column = 0;
    for (int position = 0; position < types.size(); position++) {
      KeyBlock.Column keys = buffers.block().column(position);
      if (types.get(position).typeId() == Type.TypeID.UNKNOWN) {
        IntStream.range(0, rows).forEach(row -> keys.addNull());
      } else {
        LeafColumn leaf = columns.leaves().get(column);
        AtomicLong bytes = new AtomicLong();
        Consumer<ColumnBatch> sink =
            batch -> {
              if (leaf.width() == 0) {
                long size = bytes.addAndGet(batch.valueBytes());
                room.require("a block of keys", size, ReadMemory.VALUE_COPIES * size);
              }
              add(batch, leaf, keys);
            };
        buffers.readers().get(column++).read(group, from, rows, NONE_DELETED, sink);
      }
    }
  }

  private void collectTypes(Type type) {
    if (type.isStructType()) {
      type.asStructType().fields().forEach(field -> collectTypes(field.type()));
    } else {
      types.add(type);
    }
  }

  private static void add(ColumnBatch batch, LeafColumn leaf, KeyBlock.Column keys) {
    ValueVector values = batch.values;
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
        keys.add(IcebergValues.canonicalizeNaN(values.numbers[index], leaf));
      }
    }
  }
}
