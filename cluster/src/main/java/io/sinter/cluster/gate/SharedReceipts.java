package io.sinter.cluster.gate;

import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.discovery.MaintainedTable;
import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.member.SharedMap;
import io.sinter.cluster.store.ReceiptStore;
import io.sinter.cluster.store.StoreException;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.CompactReceipt;
import io.sinter.engine.internal.storage.Causes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A table's receipts. The cluster holds the latest too, so rebases work without the store. */
final class SharedReceipts {
  private static final Logger LOG = LoggerFactory.getLogger(SharedReceipts.class);
  private static final int KEPT = 20;
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private record Entry(TableId table, long snapshotId) {}

  private record Latest(List<Long> snapshotIds) {}

  private final ReceiptStore stored;
  private final SharedMap<CompactReceipt> receipts;
  private final SharedMap<Latest> latest;

  SharedReceipts(Cluster cluster, ReceiptStore stored) {
    this.stored = stored;
    this.receipts = cluster.map("receipts", CompactReceipt.class);
    this.latest = cluster.map("latest-receipts", Latest.class);
  }

  /** A table has one run at a time, so nobody else changes its list meanwhile. */
  void add(MaintainedTable table, CommitReceipt receipt) {
    Duration age = table.policy().get(PolicyKeys.ROW_MAP_AGE);
    List<Long> ids = new ArrayList<>(latestOf(table.id()));
    ids.remove(Long.valueOf(receipt.snapshotId()));
    ids.add(receipt.snapshotId());
    if (ids.size() > KEPT) {
      receipts.remove(new Entry(table.id(), ids.remove(0)));
    }
    receipts.put(new Entry(table.id(), receipt.snapshotId()), CompactReceipt.of(receipt), age);
    latest.put(table.id(), new Latest(ids), age);
  }

  void remove(MaintainedTable table, CommitReceipt receipt) {
    receipts.remove(new Entry(table.id(), receipt.snapshotId()));
  }

  List<CompactReceipt> live(TableId table) {
    return BoundedCalls.call(PATIENCE, () -> fromStore(table))
        .or(() -> BoundedCalls.call(PATIENCE, () -> Optional.of(fromCluster(table))))
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "Neither the store nor the cluster returned the commit records."));
  }

  private Optional<List<CompactReceipt>> fromStore(TableId table) {
    try {
      return Optional.of(stored.live(table));
    } catch (StoreException e) {
      LOG.debug("Using only the newest commit records of {}: {}", table, Causes.describe(e));
      return Optional.empty();
    }
  }

  private List<CompactReceipt> fromCluster(TableId table) {
    return latestOf(table).stream()
        .flatMap(id -> receipts.get(new Entry(table, id)).stream())
        .toList();
  }

  private List<Long> latestOf(TableId table) {
    return latest.get(table).map(Latest::snapshotIds).orElse(List.of());
  }
}
