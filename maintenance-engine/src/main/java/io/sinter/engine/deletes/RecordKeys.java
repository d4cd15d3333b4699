package io.sinter.engine.deletes;

import io.sinter.engine.storage.Records;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/** Reads keys with Iceberg's generic reader, which takes any format. */
public final class RecordKeys implements KeyReader {
  /** Up to here Iceberg stores a decimal as a number. */
  private static final int MAX_NUMBER_PRECISION = 18;

  private final Table table;
  private final KeyColumns key;

  public RecordKeys(Table table, KeyColumns key) {
    this.table = table;
    this.key = key;
  }

  @Override
  public void read(ContentFile<?> file, Consumer<KeyBlock> sink) {
    KeyBlock block = new KeyBlock(key.leaves().size());
    InternalRecordWrapper internal = new InternalRecordWrapper(key.schema().asStruct());
    boolean inSink = false;
    try (CloseableIterable<Record> records =
        file instanceof DataFile data
            ? Records.ofData(table, data, key.schema())
            : Records.ofDeletes(table, (DeleteFile) file, key.schema())) {
      for (Record record : records) {
        if (block.rows() == KeyBlock.ROWS) {
          inSink = true;
          sink.accept(block);
          inSink = false;
          block.clear();
        }
        internal.wrap(record);
        for (int column = 0; column < key.leaves().size(); column++) {
          KeyColumns.Leaf leaf = key.leaves().get(column);
          add(leaf.valueIn(internal), leaf.type(), block.column(column));
        }
      }
    } catch (IOException | RuntimeException e) {
      throw inSink && e instanceof RuntimeException failure ? failure : Records.unreadable(file, e);
    }
    sink.accept(block);
  }

  private static void add(@Nullable Object value, Type type, KeyBlock.Column column) {
    if (value == null) {
      column.addNull();
    } else if (value instanceof BigDecimal decimal) {
      addDecimal(decimal.unscaledValue(), ((Types.DecimalType) type).precision(), column);
    } else if (value instanceof Boolean flag) {
      column.add(flag ? 1 : 0);
    } else if (value instanceof Float single) {
      column.add(Float.floatToIntBits(single));
    } else if (value instanceof Double wide) {
      column.add(Double.doubleToLongBits(wide));
    } else if (value instanceof Number number) {
      column.add(number.longValue());
    } else {
      byte[] bytes =
          value instanceof byte[] array
              ? array
              : ByteBuffers.toByteArray(
                  value instanceof ByteBuffer buffer
                      ? buffer
                      : Conversions.toByteBuffer(type, value));
      column.add(bytes, 0, bytes.length);
    }
  }

  private static void addDecimal(BigInteger unscaled, int precision, KeyBlock.Column column) {
    if (precision <= MAX_NUMBER_PRECISION) {
      column.add(unscaled.longValueExact());
      return;
    }
    byte[] shortest = unscaled.toByteArray();
    byte[] padded = new byte[TypeUtil.decimalRequiredBytes(precision)];
    Arrays.fill(padded, (byte) (unscaled.signum() < 0 ? -1 : 0));
    System.arraycopy(shortest, 0, padded, padded.length - shortest.length, shortest.length);
    column.add(padded, 0, padded.length);
  }
}
