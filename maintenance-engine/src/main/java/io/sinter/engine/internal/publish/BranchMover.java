package io.sinter.engine.internal.publish;

import io.sinter.engine.internal.plan.UnpublishedWork;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.MetadataUpdate;

/**
 * Takes the branches that build on main along with one of Sinter's commits, their rows unchanged.
 */
@FunctionalInterface
public interface BranchMover {
  /**
   * The updates that put each branch, with copies of its own snapshots, on the new head.
   *
   * @param committed the table as the commit of {@code receipt} leaves it
   * @param creating hears of each file before it is written
   * @throws UnpublishedWorkException if a branch's changes cannot be repeated there
   */
  List<MetadataUpdate> move(
      UnpublishedWork work,
      FrozenTable committed,
      CommitReceipt receipt,
      Consumer<String> creating);
}
