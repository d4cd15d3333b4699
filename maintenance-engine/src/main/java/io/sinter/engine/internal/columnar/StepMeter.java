package io.sinter.engine.internal.columnar;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Watches what a step really decodes to. Steps are cut by the average size of a row, which says
 * nothing of a few giant rows, or of a dictionary's longest entry in many rows together.
 */
final class StepMeter {
  private static final int SHORT_BYTES = 64;

  private final ReadMemory memory;
  private final int largeValueBytes;
  private final long stepBytes;
  private final AtomicLong bytes = new AtomicLong();

  /** {@code plannedBytes} is the most that a step should decode to. */
  StepMeter(ReadLimits limits, long plannedBytes) {
    this.memory = limits.memory();
    this.largeValueBytes = limits.largeValueBytes();
    this.stepBytes =
        Math.max(2 * plannedBytes, Math.max(memory.bytes(), ReadMemory.LEAST_BUDGET_BYTES));
  }

  Consumer<ColumnBatch> watch(LeafColumn leaf, Consumer<ColumnBatch> sink) {
    if (leaf.width() > 0 && leaf.maxRepetition() == 0) {
      return sink;
    }
    return batch -> {
      long total =
          bytes.addAndGet(
              leaf.width() > 0
                  ? (long) batch.entries * leaf.width()
                  : batch.entries + valueBytes(batch));
      if (total > stepBytes) {
        throw exceeded(total);
      }
      sink.accept(batch);
    };
  }

  void endStep() {
    bytes.set(0);
  }

  private long valueBytes(ColumnBatch batch) {
    int count = batch.present;
    int[] lengths = batch.values.lengths;
    if (count == 0) {
      return 0;
    } else if (!batch.indexed) {
      int[] starts = batch.values.starts;
      int span = starts[count - 1] + lengths[count - 1] - starts[0];
      if (span <= Math.min(largeValueBytes, count * SHORT_BYTES)) {
        return span;
      }
    } else if (batch.values.count <= SHORT_BYTES && isShort(batch.values)) {
      return count;
    }
    long sum = 0;
    int longest = 0;
    for (int value = 0; value < count; value++) {
      int length = lengths[batch.indexOf(value)];
      sum += length;
      longest = Math.max(longest, length);
    }
    if (longest > largeValueBytes) {
      throw exceeded(longest);
    }
    return sum;
  }

  private static boolean isShort(ValueVector dictionary) {
    int bits = 0;
    for (int entry = 0; entry < dictionary.count; entry++) {
      bits |= dictionary.lengths[entry];
    }
    return bits < SHORT_BYTES;
  }

  private MemoryExceededException exceeded(long size) {
    return memory.exceeded("a stretch of rows", size, size).avoidableBySpilling();
  }
}
