package io.sinter.engine.internal.rewrite;

import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.util.UUIDUtil;
import org.jspecify.annotations.Nullable;

/**
 * Gives a file's {@code uuid} columns bounds that hold for every reader. Iceberg's Java library
 * orders a uuid as two signed numbers, and Parquet and the specification as one unsigned number. A
 * reader that trusted bounds of the other order would skip rows and miss equality deletes.
 */
public final class UuidBounds {
  private static final Comparator<UUID> UNSIGNED =
      Comparator.comparing(UUID::getMostSignificantBits, Long::compareUnsigned)
          .thenComparing(UUID::getLeastSignificantBits, Long::compareUnsigned);

  /** In the unsigned order. Any value between the two may be in the file. */
  public record Range(UUID least, UUID greatest) {
    Range plus(Range other) {
      return new Range(
          BinaryOperator.minBy(UNSIGNED).apply(least, other.least),
          BinaryOperator.maxBy(UNSIGNED).apply(greatest, other.greatest));
    }

    @Nullable UUID lower() {
      return bound(least, least.getLeastSignificantBits() < 0, -1);
    }

    @Nullable UUID upper() {
      return bound(greatest, greatest.getLeastSignificantBits() >= 0, 1);
    }

    /**
     * A value with the same first half as {@code end} can lie beyond it in Java's order, unless the
     * sign of the second half shields it. The bound then moves out to the next first half.
     */
    private @Nullable UUID bound(UUID end, boolean shielded, int step) {
      long first = end.getMostSignificantBits();
      if (!haveOneSign(least.getMostSignificantBits(), greatest.getMostSignificantBits())) {
        return null;
      } else if (shielded || isOrderedAlike()) {
        return end;
      }
      return haveOneSign(first, first + step) ? new UUID(first + step, step < 0 ? -1 : 0) : null;
    }

    private boolean isOrderedAlike() {
      return least.getMostSignificantBits() == greatest.getMostSignificantBits()
          && haveOneSign(least.getLeastSignificantBits(), greatest.getLeastSignificantBits());
    }

    private static boolean haveOneSign(long one, long other) {
      return (one < 0) == (other < 0);
    }
  }

  private final Map<Integer, Range> ranges = new HashMap<>();

  /** Bounds for the values between these two in the unsigned order, if both ends have one. */
  public static Optional<Range> safeBounds(UUID least, UUID greatest) {
    Range range = new Range(least, greatest);
    UUID lower = range.lower();
    UUID upper = range.upper();
    return lower == null || upper == null ? Optional.empty() : Optional.of(new Range(lower, upper));
  }

  /** Notes a value of a column. Its least and greatest in the unsigned order stand for all. */
  public void add(int fieldId, UUID value) {
    ranges.merge(fieldId, new Range(value, value), Range::plus);
  }

  /** The file with its uuid bounds kept, loosened or left out. */
  public DataFile applyTo(DataFile file, PartitionSpec spec) {
    if (ranges.isEmpty()) {
      return file;
    }
    return DataFiles.builder(spec)
        .copy(file)
        .withMetrics(
            new Metrics(
                file.recordCount(),
                file.columnSizes(),
                file.valueCounts(),
                file.nullValueCounts(),
                file.nanValueCounts(),
                safeBounds(file.lowerBounds(), Range::lower),
                safeBounds(file.upperBounds(), Range::upper)))
        .build();
  }

  private Map<Integer, ByteBuffer> safeBounds(
      @Nullable Map<Integer, ByteBuffer> bounds, Function<Range, @Nullable UUID> side) {
    Map<Integer, ByteBuffer> sound = bounds == null ? new HashMap<>() : new HashMap<>(bounds);
    ranges.forEach(
        (id, range) -> {
          UUID bound = side.apply(range);
          if (sound.remove(id) != null && bound != null) {
            sound.put(id, UUIDUtil.convertToByteBuffer(bound));
          }
        });
    return sound;
  }
}
