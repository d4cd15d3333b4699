package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.policy.RowOrder;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.engine.internal.rewrite.SortPart;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads only the columns of an order, and keeps rows from all over them: for the {@link
 * ZOrderRanks} of a z-order, and for the bounds of a {@link SortPart}.
 */
final class KeySampler implements MergeSink {
  private static final int MAX_ROWS = 8192;
  private static final int MIN_ROWS = 256;
  private static final int MAX_VALUE_BYTES = 256;

  private final SortColumns columns;
  private final SortMemory memory;
  private final List<SortKeyField> fields;
  private final List<List<byte[]>> samples = new ArrayList<>();

  private final LongArrayList origins = new LongArrayList();

  /** One row is taken from each stretch, at random so as to miss no pattern that repeats. */
  private final long stretch;

  private final SplittableRandom random = new SplittableRandom(0);
  private final Runnable whenIdle;
  private long seen;
  private long next;

  private KeySampler(
      MergeTask task,
      RowOrder order,
      SortColumns columns,
      SortMemory memory,
      Runnable whenIdle,
      long rows) {
    this.memory = memory;
    this.whenIdle = whenIdle;
    this.columns = columns;
    this.fields =
        order.fields().stream()
            .map(field -> new SortKeyField(field, task.schema(), columns))
            .toList();
    fields.forEach(field -> samples.add(new ArrayList<>()));
    this.stretch = task.liveRows() / rows + 1;
    this.next = random.nextLong(stretch);
  }

  /** It uses none of {@link SortMemory#mainBytes}. */
  static KeySampler sample(
      MergeTask whole,
      RowOrder order,
      @Nullable SortPart part,
      SortResources resources,
      ReadLimits limits) {
    SortMemory memory = resources.memory();
    MergeTask task = whole.select(order.sourceIds());
    OutputColumns wanted = new OutputColumns(task.table(), task.schema());
    long fitting = memory.lookupBytes() / MAX_VALUE_BYTES / order.fields().size();
    // All parts must take the same rows, however much memory their workers have.
    long rows = part != null ? MAX_ROWS : Math.max(MIN_ROWS, Math.min(MAX_ROWS, fitting));
    KeySampler sample =
        new KeySampler(
            task,
            order,
            new SortColumns(wanted.leaves(), memory.lookupBytes(), resources.threads()),
            memory,
            () -> resources.idle().accept(0),
            rows);
    new MergeOperation(task, wanted, limits, sample).run();
    return sample;
  }

  List<ZOrderRanks> ranks() {
    return samples.stream().map(ZOrderRanks::new).toList();
  }

  /** The ranges of all parts hold about as many rows, even if most of those have one key. */
  KeyBound.Range rangeOf(SortPart part, SortKeys keys) {
    List<KeyBound> bounds =
        IntStream.range(0, origins.size())
            .mapToObj(
                row ->
                    new KeyBound(
                        keys.of(samples.stream().map(values -> values.get(row)).toList()),
                        origins.getLong(row)))
            .sorted()
            .toList();
    IntFunction<@Nullable KeyBound> startOf =
        index ->
            index == 0 || index == part.count() || bounds.isEmpty()
                ? null
                : bounds.get(index * bounds.size() / part.count());
    return new KeyBound.Range(startOf.apply(part.index()), startOf.apply(part.index() + 1));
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
      origins.add(next);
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
