package io.sinter.cluster.gate;

import io.sinter.cluster.discovery.MaintainedTable;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.RunJournal;
import io.sinter.engine.internal.rewrite.StagedWork;
import java.util.Collection;
import java.util.List;

/** A run's journal, whose receipts the cluster learns before their commits are sent. */
record ClusterRunJournal(
    RunJournal stored, MaintainedTable table, SharedReceipts shared, GateMeters meters)
    implements RunJournal {
  @Override
  public void openReceipt(CommitReceipt receipt) {
    stored.openReceipt(receipt);
    shared.add(table, receipt);
  }

  @Override
  public void resolve(CommitReceipt receipt, boolean landed) {
    stored.resolve(receipt, landed);
    if (landed) {
      meters.count(table, CommitCounter.CARRIED_OVER, receipt.carriedOver());
    } else {
      shared.remove(table, receipt);
    }
  }

  @Override
  public void countStrandedBranch() {
    meters.count(table, CommitCounter.CONFLICTS, 1);
  }

  @Override
  public void recordNewFiles(List<String> locations) {
    stored.recordNewFiles(locations);
  }

  @Override
  public void stageAll(List<StagedWork> work) {
    stored.stageAll(work);
  }

  @Override
  public void drop(StagedWork work) {
    stored.drop(work);
  }

  @Override
  public List<StagedWork> pending() {
    return stored.pending();
  }

  @Override
  public List<CommitReceipt> openReceipts() {
    return stored.openReceipts();
  }

  @Override
  public List<CommitReceipt> committedReceipts() {
    return stored.committedReceipts();
  }

  @Override
  public List<String> unusedFiles() {
    return stored.unusedFiles();
  }

  @Override
  public void forgetFiles(Collection<String> locations) {
    stored.forgetFiles(locations);
  }
}
