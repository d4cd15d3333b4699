package io.sinter.engine.columnar;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.parquet.ParquetValueWriter;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.io.api.Binary;

/** Turns generic records into batches, so that rows of any file can join those read as columns. */
final class Shredder {
  private static final int ENTRY_BYTES = 24;

  private final ParquetValueWriter<Record> writer;
  private final List<Collector> collectors = new ArrayList<>();
  private long bytes;
  private int rows;

  Shredder(Columns columns) {
    Map<ColumnDescriptor, Collector> byPath = new HashMap<>();
    for (Leaf leaf : columns.leaves()) {
      Collector collector = new Collector(leaf);
      collectors.add(collector);
      byPath.put(leaf.descriptor(), collector);
    }
    this.writer = GenericParquetWriter.create(columns.schema(), columns.type());
    writer.setColumnStore(new Store(byPath));
  }

  void add(Record row) {
    writer.write(0, row);
    rows++;
  }

  int rows() {
    return rows;
  }

  /** About how much memory the rows take. */
  long bytes() {
    return bytes;
  }

  /** Hands over the rows so far, as the batches of each column. */
  List<List<Batch>> drain() {
    rows = 0;
    bytes = 0;
    return collectors.stream().map(Collector::drain).toList();
  }

  private final class Collector implements ColumnWriter {
    private final Leaf leaf;
    private List<Batch> batches = new ArrayList<>();

    Collector(Leaf leaf) {
      this.leaf = leaf;
    }

    List<Batch> drain() {
      List<Batch> all = batches;
      batches = new ArrayList<>();
      return all;
    }

    @Override
    public void write(int value, int repetition, int definition) {
      write((long) value, repetition, definition);
    }

    @Override
    public void write(long value, int repetition, int definition) {
      entry(repetition, definition).values.add(value);
    }

    @Override
    public void write(boolean value, int repetition, int definition) {
      write(value ? 1L : 0L, repetition, definition);
    }

    @Override
    public void write(Binary value, int repetition, int definition) {
      entry(repetition, definition).values.add(value.getBytesUnsafe(), 0, value.length());
      bytes += value.length();
    }

    @Override
    public void write(float value, int repetition, int definition) {
      write(Float.floatToRawIntBits(value), repetition, definition);
    }

    @Override
    public void write(double value, int repetition, int definition) {
      write(Double.doubleToRawLongBits(value), repetition, definition);
    }

    @Override
    public void writeNull(int repetition, int definition) {
      if (definition >= leaf.maxDefinition()) {
        throw new IllegalArgumentException(
            "Cannot write a null to the required column " + leaf.name());
      }
      entry(repetition, definition);
    }

    @Override
    public void close() {}

    @Override
    public long getBufferedSizeInMemory() {
      return bytes;
    }

    private Batch entry(int repetition, int definition) {
      if (batches.isEmpty() || batches.get(batches.size() - 1).entries == Batch.CAPACITY) {
        batches.add(new Batch(leaf));
      }
      Batch batch = batches.get(batches.size() - 1);
      batch.repetitions[batch.entries] = repetition;
      batch.definitions[batch.entries++] = definition;
      batch.rows += repetition == 0 ? 1 : 0;
      batch.present += definition == leaf.maxDefinition() ? 1 : 0;
      bytes += ENTRY_BYTES;
      return batch;
    }
  }

  /** Iceberg's writers only ever ask it for their columns. */
  private record Store(Map<ColumnDescriptor, Collector> byPath) implements ColumnWriteStore {
    @Override
    public ColumnWriter getColumnWriter(ColumnDescriptor path) {
      return requireNonNull(byPath.get(path));
    }

    @Override
    public void flush() {}

    @Override
    public void endRecord() {}

    @Override
    public long getAllocatedSize() {
      return 0;
    }

    @Override
    public long getBufferedSize() {
      return 0;
    }

    @Override
    public String memUsageString() {
      return "";
    }

    @Override
    public void close() {}
  }
}
