package io.sinter.proxy.commit;

import io.sinter.engine.internal.protect.ProtectedTable;
import io.sinter.engine.internal.protect.AppendBatch;
import io.sinter.engine.internal.protect.AppendRule;
import io.sinter.cluster.discovery.MaintainedTable;
import java.util.ArrayList;
import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cluster.gate.CommitGateLease;
import io.sinter.cluster.gate.CommitGates;
import io.sinter.cluster.member.PeriodicTasks;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.protect.ClientCommitProcessor;
import io.sinter.engine.internal.protect.CommitRequest;
import io.sinter.proxy.catalog.CommitExchange;
import io.sinter.proxy.catalog.CommitHandler;
import io.sinter.proxy.catalog.Reply;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.catalog.TableIdentifier;

/** Takes a client's commit through the gate, the delete check, the catalog and a rebase. */
public final class GatedCommitHandler implements CommitHandler {
  private static final Executor LOADS =
      Executors.newCachedThreadPool(PeriodicTasks.threadFactory("reload"));

  private final String catalog;
  private final CommitGates gates;
  private final SnapshotFilesCache fileCache;
  private final AppendQueue appends = new AppendQueue();

  public GatedCommitHandler(String catalog, CommitGates gates, SnapshotFilesCache fileCache) {
    this.catalog = catalog;
    this.gates = gates;
    this.fileCache = fileCache;
  }

  @Override
  public Reply handle(CommitExchange client) {
    Optional<MaintainedTable> queued =
        Optional.of(client.commits())
            .filter(commits -> commits.size() == 1 && AppendRule.isPlainAppend(commits.get(0)))
            .flatMap(commits -> gates.find(catalog, commits.get(0)))
            .filter(MaintainedTable::rebasesAppends);
    return queued.flatMap(table -> commitInTurn(table, client)).orElseGet(() -> commitAlone(client));
  }

  /** Empty if the append was to go with others, and has not. */
  private Optional<Reply> commitInTurn(MaintainedTable table, CommitExchange client) {
    try (AppendQueue.Place place = appends.enter(table.id(), client)) {
      if (place.awaitTurn()) {
        commitWithPassengers(place);
      }
      return place.awaitAnswer();
    }
  }

  private void commitWithPassengers(AppendQueue.Place first) {
    List<AppendQueue.Place> places = new ArrayList<>(List.of(first));
    List<Optional<Reply>> replies;
    try (CommitGateLease lease = gates.acquire(catalog, first.client.commits())) {
      ProtectedTable table = lease.tables().get(first.client.commits().get(0).table());
      if (table != null) {
        places.addAll(first.takePassengers());
      }
      if (table == null || places.size() == 1) {
        replies = List.of(Optional.of(process(first.client, lease)));
      } else {
        replies = AppendBatch.commit(places.stream().map(place -> place.client).toList(), table, fileCache);
      }
    }
    List<Long> snapshots = new ArrayList<>();
    boolean landed = false;
    for (int index = 0; index < places.size(); index++) {
      AppendQueue.Place place = places.get(index);
      // A reply that is too large to hold streams to one client. The others find theirs by a load.
      Optional<Reply> reply = replies.get(index).filter(one -> place == first || one.remainder() == null);
      if (reply.filter(GatedCommitHandler::mayHaveLanded).isPresent()) {
        snapshots.addAll(place.client.commits().get(0).snapshotIds());
        landed |= reply.get().ok();
      }
      place.answer(reply);
    }
    gates.recordProxied(catalog, first.client.commits().get(0).table(), snapshots, landed);
  }

  private Reply commitAlone(CommitExchange client) {
    Reply reply;
    try (CommitGateLease lease = gates.acquire(catalog, client.commits())) {
      reply = process(client, lease);
    }
    if (mayHaveLanded(reply)) {
      for (CommitRequest commit : client.commits()) {
        gates.recordProxied(catalog, commit.table(), commit.snapshotIds(), reply.ok());
      }
    }
    return reply;
  }

  private static boolean mayHaveLanded(Reply reply) {
    return reply.ok() || reply.status() == 500;
  }

  private Reply process(CommitExchange client, CommitGateLease lease) {
    if (lease.tables().isEmpty()) {
      return client.forward();
    }
    ClientCommitProcessor<Reply> processor =
        new ClientCommitProcessor<>(client, lease.tables(), fileCache);
    Reply reply = processor.process();
    client.timeSinceRejection().ifPresent(lease::recordRebase);
    // A writer that lost, or does not know whether it did, is at work all the same.
    if (!mayHaveLanded(reply) && reply.status() != 409) {
      return reply;
    }
    Reply answer = offerPiggyback(client, lease, processor.rowLevelCommits(), reply);
    client.commits().forEach(commit -> lease.recordStatementEnd(client.identity(), commit));
    return answer;
  }

  private static Reply offerPiggyback(
      CommitExchange client,
      CommitGateLease lease,
      List<ClientCommitProcessor.RowLevelCommit> commits,
      Reply reply) {
    for (ClientCommitProcessor.RowLevelCommit commit : commits) {
      // The reply to a transaction has no metadata that could be out of date.
      if (lease.offerPiggyback(commit, client.sender(), reply.ok()) && !client.isTransaction()) {
        return lease
            .delayClient(left -> reload(client, commit.table(), left))
            .map(client::successResponse)
            .orElse(reply);
      }
    }
    return reply;
  }

  /**
   * The table after the piggyback commit, loaded as the client, so that nothing of Sinter's access
   * is in it.
   */
  private static Optional<Reply> reload(
      CommitExchange client, TableIdentifier table, Duration limit) {
    return CompletableFuture.supplyAsync(() -> Optional.of(client.load(table, limit)), LOADS)
        .completeOnTimeout(Optional.empty(), limit.toNanos(), TimeUnit.NANOSECONDS)
        .join()
        .filter(loaded -> loaded.table() != null);
  }
}
