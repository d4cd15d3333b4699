package io.sinter.engine.rewrite;

/** Turns many data files into few. It is called from several threads at once. */
public interface Merger {
  /**
   * Writes the live rows of the sources, in their order, so that the row map follows from counts
   * alone. Each output but the last is close to the target size, a remainder below a quarter of the
   * target joins the output before it, and no output is empty.
   */
  Merged merge(MergeTask task);
}
