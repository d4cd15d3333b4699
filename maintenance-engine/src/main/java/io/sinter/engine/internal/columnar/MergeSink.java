package io.sinter.engine.internal.columnar;

import java.util.List;

/** Takes the live rows that a {@link MergeOperation} reads, a step at a time. */
interface MergeSink {
  int MAX_STEP_ROWS = 1 << 19;

  /** Bounds a slice's mask, and the time between checkpoints where rows compress to nothing. */
  default int maxRows() {
    return MAX_STEP_ROWS;
  }

  /** How much larger than the window of reading a step may be once it is decoded. */
  default int maxExpansion() {
    return 1;
  }

  /** How many times its decoded size a row takes here. A sort holds it, and copies it to spill. */
  default int rowCopies() {
    return 5;
  }

  /** The input bytes that the next step should take. */
  default double stepBytes() {
    return Double.MAX_VALUE;
  }

  void write(List<OutputRowGroup.Slice> slices, long rows, double inputBytes);
}
