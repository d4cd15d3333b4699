package io.sinter.engine.internal.compaction;

import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.check.RewriteVerifier;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.plan.FileGroup;
import io.sinter.engine.internal.plan.GroupBatch;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.RowOrder;
import io.sinter.engine.internal.policy.SortLabel;
import io.sinter.engine.internal.publish.GroupExecutor;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.rewrite.MergeInput;
import io.sinter.engine.internal.rewrite.MergeResult;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.engine.internal.rewrite.SortPart;
import io.sinter.engine.internal.rewrite.SortedParts;
import io.sinter.engine.internal.rewrite.StagedWork;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.MemoryBudget;
import io.sinter.engine.internal.storage.OutputFiles;
import io.sinter.engine.internal.storage.Parallel;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.io.OutputFile;

/**
 * Divides each sort that is larger than a worker's share of its plan into ranges of keys, and joins
 * the results. Only the joined work is ever staged, so the parts are published together or not at
 * all.
 */
final class DividedSorts {
  /** Each part reads all inputs, so a sort that is only this much above a share stays whole. */
  private static final double TOLERANCE = 0.25;

  private final SnapshotFiles files;
  private final FrozenTable table;
  private final JobRequest request;
  private final GroupExecutor executor;
  private final OutputFiles outputs;
  private final Runnable checkpoint;
  private final MemoryBudget memory;
  private final long planBytes;

  DividedSorts(
      SnapshotFiles files,
      List<FileGroup> plan,
      JobRequest request,
      RunContext context,
      MemoryBudget memory,
      Runnable checkpoint) {
    this.files = files;
    this.memory = memory;
    this.table = files.table();
    this.request = request;
    this.executor = context.executor();
    this.outputs = new OutputFiles(table, context.journal()::recordNewFile);
    this.checkpoint = checkpoint;
    this.planBytes = plan.stream().filter(FileGroup::rewrites).mapToLong(FileGroup::bytes).sum();
  }

  /** Does a batch with {@code execute}: as it is, or as several parts at once. */
  List<StagedWork> run(GroupBatch batch, Function<GroupBatch, List<StagedWork>> execute) {
    FileGroup group = batch.groups().get(0);
    int count = batch.groups().size() == 1 ? partsOf(group) : 1;
    if (count < 2) {
      return execute.apply(batch);
    }
    RowOrder order = RowOrder.of(table, request.policy()).orElseThrow();
    String label = SortLabel.of(order, table, request.policy()).label();
    List<GroupBatch> parts =
        IntStream.range(0, count)
            .mapToObj(index -> GroupBatch.of(group.withPart(new SortPart(index, count, label))))
            .toList();
    List<StagedWork.Rewritten> done =
        Parallel.map(parts, count, execute).stream()
            .flatMap(List::stream)
            .map(StagedWork.Rewritten.class::cast)
            .toList();
    return done.size() == count ? List.of(join(done)) : List.of();
  }

  /** No part is smaller than a file should be. */
  private int partsOf(FileGroup group) {
    long fullFiles = group.bytes() / request.policy().fileSizes().target();
    if (fullFiles < 2
        || group.kind() != FileGroup.Kind.REWRITE
        || request.type() == RunType.LITE
        || RowOrder.of(table, request.policy()).isEmpty()) {
      return 1;
    }
    double shares = executor.workers() * (group.bytes() / (double) planBytes);
    return (int) Math.min(fullFiles, (long) Math.ceil(shares - TOLERANCE));
  }

  private StagedWork join(List<StagedWork.Rewritten> done) {
    StagedWork.Rewritten first = done.get(0);
    SortedParts parts = new SortedParts(table, done);
    List<MergeInput> sources =
        first.inputs().stream()
            .map(input -> parts.source(files.dataFile(input).orElseThrow()))
            .toList();
    DataFile input = sources.get(0).file();
    MergeTask whole =
        MergeTask.of(
            table,
            table.spec(input.specId()),
            input.partition(),
            sources,
            request.type(),
            request.policy(),
            outputs,
            "",
            checkpoint::run);
    List<DataFile> written = parts.outputs().stream().map(file -> file.toDataFile(table)).toList();
    RewriteVerifier.rewriteAndVerify(
        files, whole, memory, task -> new MergeResult(written, Map.of()));
    OutputFile rowMap = outputs.newRowMap();
    parts.writeRowMap(rowMap, sources, checkpoint);
    return new StagedWork.Rewritten(
        first.id(),
        first.origin(),
        first.inputs(),
        parts.outputs(),
        first.columns(),
        rowMap.location(),
        first.inputBytesByPath());
  }
}
