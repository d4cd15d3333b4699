package io.sinter.engine.internal.reads;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.UnicodeUtil;
import org.jspecify.annotations.Nullable;

/** Measures how badly the bounds of one column tell a table's files apart. */
final class BoundsOverlap {
  private final int column;
  private final Type.PrimitiveType type;
  private final Comparator<Object> order;
  private final List<Object> lowers = new ArrayList<>();
  private final List<Object> uppers = new ArrayList<>();
  private final Map<Object, Long> filesOfOneValue;
  private long files;
  private long unbounded;

  BoundsOverlap(int column, Type.PrimitiveType type) {
    this.column = column;
    this.type = type;
    this.order = Comparators.forType(type);
    this.filesOfOneValue = new TreeMap<>(order);
  }

  void add(ContentFile<?> file) {
    files++;
    ByteBuffer lower = ofColumn(file.lowerBounds());
    ByteBuffer upper = ofColumn(file.upperBounds());
    Long nulls = ofColumn(file.nullValueCounts());
    if (lower != null && upper != null) {
      lowers.add(value(lower));
      uppers.add(value(upper));
      if (lower.equals(upper)) {
        filesOfOneValue.merge(value(lower), 1L, Long::sum);
      }
    } else if (nulls == null || nulls < file.recordCount()) {
      unbounded++;
    }
  }

  /**
   * Of all pairs of files, the share whose ranges meet: 0 for sorted rows and 1 for shuffled ones.
   * A file with no bounds meets every other, and one that holds only nulls meets none. Nor do two
   * that hold just the same value, since no order would part them.
   */
  double share() {
    if (files < 2) {
      return 1;
    }
    lowers.sort(order);
    uppers.sort(order);
    double apart = filesOfOneValue.values().stream().mapToDouble(BoundsOverlap::pairs).sum();
    int ended = 0;
    for (Object lower : lowers) {
      while (ended < uppers.size() && order.compare(uppers.get(ended), lower) < 0) {
        ended++;
      }
      apart += ended;
    }
    return Math.max(0, (pairs(lowers.size() + unbounded) - apart) / pairs(files));
  }

  /** Whether all values are strings that are alike in as many characters as a bound holds. */
  boolean sharePrefix(int length) {
    return type.typeId() == Type.TypeID.STRING
        && !lowers.isEmpty()
        && Collections.max(uppers, order)
            .toString()
            .equals(UnicodeUtil.truncateStringMax(Collections.min(lowers, order) + " ", length));
  }

  private <T> @Nullable T ofColumn(@Nullable Map<Integer, T> byColumn) {
    return byColumn == null ? null : byColumn.get(column);
  }

  private Object value(ByteBuffer bound) {
    return Conversions.fromByteBuffer(type, ByteBuffers.copy(bound));
  }

  private static double pairs(long count) {
    return count * (count - 1.0) / 2;
  }
}
