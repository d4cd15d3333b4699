package io.sinter.engine.columnar;

import java.util.List;

/** Decodes rows and keeps nothing, to find out whether they can be read. */
final class Discard implements Steps {
  private static final int MAX_STEP_ROWS = 1 << 19;

  private final ColumnTasks tasks;

  Discard(Columns columns, Workers workers) {
    this.tasks = new ColumnTasks(columns.leaves(), workers);
  }

  @Override
  public int maxRows() {
    return MAX_STEP_ROWS;
  }

  @Override
  public int maxInflation() {
    return 1;
  }

  @Override
  public double stepBytes() {
    return Double.MAX_VALUE;
  }

  @Override
  public void write(List<OutputRowGroup.Slice> slices, long rows, double inputBytes) {
    tasks.run(column -> slices.forEach(slice -> slice.read(column, batch -> {})));
  }
}
