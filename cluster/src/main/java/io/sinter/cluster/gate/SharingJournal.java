package io.sinter.cluster.gate;

import io.sinter.cluster.watch.Maintained;
import io.sinter.engine.publish.Journal;
import io.sinter.engine.publish.Receipt;
import io.sinter.engine.rewrite.Staged;
import java.util.Collection;
import java.util.List;

/** A run's journal, whose receipts the cluster learns before their commits are sent. */
record SharingJournal(Journal stored, Maintained table, SharedReceipts shared, GateMeters meters)
    implements Journal {
  @Override
  public void open(Receipt receipt) {
    stored.open(receipt);
    shared.add(table, receipt);
  }

  @Override
  public void settle(Receipt receipt, boolean landed) {
    stored.settle(receipt, landed);
    if (landed) {
      meters.count(table, Count.CARRIED_OVER, receipt.carriedOver());
    } else {
      shared.remove(table, receipt);
    }
  }

  @Override
  public void creating(String location) {
    stored.creating(location);
  }

  @Override
  public void stage(Staged work) {
    stored.stage(work);
  }

  @Override
  public void drop(Staged work) {
    stored.drop(work);
  }

  @Override
  public List<Staged> pending() {
    return stored.pending();
  }

  @Override
  public List<Receipt> openReceipts() {
    return stored.openReceipts();
  }

  @Override
  public List<Receipt> landedReceipts() {
    return stored.landedReceipts();
  }

  @Override
  public List<String> unused() {
    return stored.unused();
  }

  @Override
  public void forget(Collection<String> locations) {
    stored.forget(locations);
  }
}
