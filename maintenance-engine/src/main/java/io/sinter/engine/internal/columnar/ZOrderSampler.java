package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.policy.RowOrder;
import io.sinter.engine.internal.rewrite.MergeTask;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Reads only the columns of a z-order, and keeps rows from all over them for their {@link
 * ZOrderRanks}.
 */
final class ZOrderSampler implements MergeSink {
  private static final int MAX_ROWS = 8192;
  private static final int MIN_ROWS = 256;
  private static final int MAX_VALUE_BYTES = 256;

  private final SortColumns columns;
  private final SortMemory memory;
  private final List<SortKeyField> fields;
  private final List<List<byte[]>> samples = new ArrayList<>();

  /** One row is taken from each stretch, at random so as to miss no pattern that repeats. */
  private final long stretch;

  private final SplittableRandom random = new SplittableRandom(0);
  private final Runnable whenIdle;
  private long seen;
  private long next;

  private ZOrderSampler(
      MergeTask task, RowOrder order, SortColumns columns, SortMemory memory, Runnable whenIdle) {
    this.memory = memory;
    this.whenIdle = whenIdle;
    this.columns = columns;
    this.fields =
        order.fields().stream()
            .map(field -> new SortKeyField(field, task.schema(), columns))
            .toList();
    fields.forEach(field -> samples.add(new ArrayList<>()));
    long fitting = memory.lookupBytes() / MAX_VALUE_BYTES / fields.size();
    this.stretch = task.liveRows() / Math.max(MIN_ROWS, Math.min(MAX_ROWS, fitting)) + 1;
    this.next = random.nextLong(stretch);
  }

  /** It uses none of {@link SortMemory#mainBytes}, and calls {@code whenIdle} after each step. */
  static List<ZOrderRanks> sample(
      MergeTask whole,
      RowOrder order,
      SortMemory memory,
      ReadLimits limits,
      MergeThreads threads,
      Runnable whenIdle) {
    MergeTask task = whole.select(order.sourceIds());
    OutputColumns wanted = new OutputColumns(task.table(), task.schema());
    ZOrderSampler sample =
        new ZOrderSampler(
            task,
            order,
            new SortColumns(wanted.leaves(), memory.lookupBytes(), threads),
            memory,
            whenIdle);
    new MergeOperation(task, wanted, limits, sample).run();
    return sample.samples.stream().map(ZOrderRanks::new).toList();
  }

  /** Each step is decoded whole, so it must fit into a {@link SortBlock}. */
  @Override
  public int maxRows() {
    return memory.blockRows();
  }

  @Override
  public void write(List<OutputRowGroup.Slice> slices, long rows, double inputBytes) {
    BlockColumn[] cells = columns.decode(slices, (int) rows);
    ByteArrayBuilder value = new ByteArrayBuilder();
    for (; next < seen + rows; next = (next / stretch + 1) * stretch + random.nextLong(stretch)) {
      for (int field = 0; field < fields.size(); field++) {
        value.size = 0;
        fields.get(field).write(cells, (int) (next - seen), value);
        samples.get(field).add(Arrays.copyOf(value.array, Math.min(value.size, MAX_VALUE_BYTES)));
      }
    }
    seen += rows;
    whenIdle.run();
  }
}
