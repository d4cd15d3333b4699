package io.sinter.engine.internal.columnar;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Hands out rows in the order of their keys. */
interface SortedRows {
  /** Rows that follow each other in the order. They are good until more are asked for. */
  final class Selection {
    final SortBlock[] blocks;

    /** From {@link #from} up to {@link #to}, each as {@link SortBlock#ROW_BITS} says. */
    final int[] places;

    final int from;
    final int to;
    final long weight;

    Selection(SortBlock[] blocks, int[] places, int from, int to, long weight) {
      this.blocks = blocks;
      this.places = places;
      this.from = from;
      this.to = to;
      this.weight = weight;
    }

    /**
     * Rows of {@code places} from {@code from} on: at least one, and no more once a limit is
     * reached.
     */
    static Selection take(SortBlock[] blocks, int[] places, int from, int most, long maxWeight) {
      int to = from;
      long weight = 0;
      do {
        weight +=
            blocks[places[to] >>> SortBlock.ROW_BITS].weights.get(places[to] & SortBlock.ROW_MASK);
      } while (++to - from < most && weight < maxWeight);
      return new Selection(blocks, places, from, to, weight);
    }

    int rows() {
      return to - from;
    }

    List<Selection> split(int maxRows, long maxWeight) {
      List<Selection> parts = new ArrayList<>();
      for (int next = from; next < to; next = parts.get(parts.size() - 1).to) {
        parts.add(take(blocks, places, next, Math.min(maxRows, to - next), maxWeight));
      }
      return parts;
    }
  }

  /** At least one row, and no more once a limit is reached. Null after the last. */
  @Nullable Selection next(int maxRows, long maxWeight);
}
