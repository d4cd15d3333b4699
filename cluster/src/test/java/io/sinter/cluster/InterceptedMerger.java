package io.sinter.cluster;

import io.sinter.engine.internal.columnar.FileMerger;
import io.sinter.engine.internal.columnar.ValueSet;
import io.sinter.engine.internal.deletes.EqualityDeleteMatcher;
import io.sinter.engine.internal.policy.RowOrder;
import io.sinter.engine.internal.rewrite.MergeResult;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.engine.internal.rewrite.SortPart;
import io.sinter.engine.internal.storage.MemoryBudget;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.OutputFile;

/** A merger whose plain merges go through a test's own function. */
public record InterceptedMerger(
    Function<MergeTask, MergeResult> merging, Consumer<MergeTask> afterPart) implements FileMerger {
  public InterceptedMerger(Function<MergeTask, MergeResult> merging) {
    this(merging, task -> {});
  }

  @Override
  public MergeResult merge(MergeTask task) {
    return merging.apply(task);
  }

  @Override
  public MergeResult sort(MergeTask task, RowOrder order, OutputFile rowMap) {
    return NodeFixture.MERGER.sort(task, order, rowMap);
  }

  @Override
  public MergeResult sortPart(MergeTask task, RowOrder order, SortPart part, OutputFile rowMap) {
    MergeResult result = NodeFixture.MERGER.sortPart(task, order, part, rowMap);
    afterPart.accept(task);
    return result;
  }

  @Override
  public MergeResult repartition(MergeTask task, OutputFile rowMap) {
    return NodeFixture.MERGER.repartition(task, rowMap);
  }

  @Override
  public void collect(MergeTask task, List<? extends ValueSet> sets, long heldBytes) {
    NodeFixture.MERGER.collect(task, sets, heldBytes);
  }

  @Override
  public MemoryBudget memory() {
    return NodeFixture.MERGER.memory();
  }

  @Override
  public void checkReadable(MergeTask task) {
    NodeFixture.MERGER.checkReadable(task);
  }

  @Override
  public EqualityDeleteMatcher deleteMatcher(Table table, Runnable checkpoint) {
    return NodeFixture.MERGER.deleteMatcher(table, checkpoint);
  }
}
