package io.sinter.engine.internal.protect;

import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.CompactReceipt;
import io.sinter.engine.internal.publish.MemoryRunJournal;
import io.sinter.engine.internal.storage.Json;
import io.sinter.engine.internal.storage.LocalIO;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;

/**
 * Plays Sinter's part around the engine: it keeps receipts and counts, and takes commits through.
 */
final class FakeCommitHost implements ProtectedTable {
  /** The catalog, as Sinter reaches it on a client's behalf. */
  record Line(
      BiFunction<List<CommitRequest>, Boolean, CatalogResponse> commit,
      Function<TableIdentifier, CatalogResponse> load) {
    static Line to(InProcessCatalog upstream) {
      return new Line(upstream::commit, upstream::load);
    }
  }

  final List<MemoryRunJournal> journals = new ArrayList<>();
  final List<CommitEvent> incidents = new ArrayList<>();
  final List<ClientCommitProcessor.RowLevelCommit> rowLevelCommits = new ArrayList<>();
  final Set<String> rebasedWriters = new HashSet<>();
  final Set<TableIdentifier> unmaintained = new HashSet<>();
  private final Set<Long> rebasedSnapshots = new HashSet<>();
  private final Set<Long> inDoubt = new HashSet<>();
  FileIO io = new LocalIO();
  int batchFiles = new SnapshotFilesCache().batchFiles();
  int tablesThatFit = Integer.MAX_VALUE;
  boolean protectsWriters = true;
  boolean rebasesAppends;
  boolean receiptsOutOfReach;

  MemoryRunJournal newJournal() {
    MemoryRunJournal journal = new MemoryRunJournal();
    journals.add(journal);
    return journal;
  }

  /** Each commit meets a node that has cached nothing, and knows only the stored receipts. */
  CatalogResponse pass(String sender, List<CommitRequest> commits, boolean transaction, Line line) {
    Map<TableIdentifier, FakeCommitHost> tables = new HashMap<>();
    commits.forEach(commit -> tables.put(commit.table(), this));
    tables.keySet().removeAll(unmaintained);
    ClientCommitProcessor<CatalogResponse> processor =
        new ClientCommitProcessor<>(
            call(sender, commits, transaction, line), tables, new SnapshotFilesCache(batchFiles));
    CatalogResponse answer = processor.process();
    rowLevelCommits.addAll(processor.rowLevelCommits());
    return answer;
  }

  /** The answer to each append of a batch, or none where it must go by itself. */
  List<Optional<CatalogResponse>> passTogether(List<CommitRequest> appends, Line line) {
    return AppendBatch.commit(
        appends.stream().map(append -> call("appender", List.of(append), false, line)).toList(),
        this,
        new SnapshotFilesCache(batchFiles));
  }

  private Call call(String sender, List<CommitRequest> commits, boolean transaction, Line line) {
    return new Call(
        sender, commits, transaction, line, new AtomicInteger(), new HashSet<>(), tablesThatFit);
  }

  @Override
  public FileIO io() {
    return io;
  }

  @Override
  public boolean protectsWriters() {
    return protectsWriters;
  }

  @Override
  public boolean rebasesAppends() {
    return rebasesAppends;
  }

  @Override
  public List<CompactReceipt> receipts() {
    if (receiptsOutOfReach) {
      throw new IllegalStateException("Nothing gave the receipts.");
    }
    return journals.stream()
        .flatMap(journal -> journal.receipts().stream())
        .map(receipt -> Json.read(Json.write(receipt), CommitReceipt.class))
        .map(receipt -> Json.read(Json.write(CompactReceipt.of(receipt)), CompactReceipt.class))
        .toList();
  }

  @Override
  public boolean wasRebased(String writer) {
    return rebasedWriters.contains(writer);
  }

  @Override
  public void markRebased(String writer) {
    rebasedWriters.add(writer);
  }

  @Override
  public boolean wasRebased(long snapshotId) {
    return rebasedSnapshots.contains(snapshotId);
  }

  @Override
  public void markRebased(long snapshotId) {
    rebasedSnapshots.add(snapshotId);
  }

  @Override
  public boolean isInDoubt(long snapshotId) {
    return inDoubt.contains(snapshotId);
  }

  @Override
  public void markInDoubt(long snapshotId) {
    inDoubt.add(snapshotId);
  }

  @Override
  public void count(CommitEvent event) {
    incidents.add(event);
  }

  private record Call(
      String sender,
      List<CommitRequest> commits,
      boolean isTransaction,
      Line line,
      AtomicInteger retries,
      Set<TableIdentifier> loaded,
      int tablesThatFit)
      implements ClientExchange<CatalogResponse> {
    @Override
    public CatalogResponse forward() {
      return send(commits);
    }

    @Override
    public CatalogResponse send(List<CommitRequest> changed) {
      return line.commit().apply(changed, isTransaction);
    }

    @Override
    public boolean awaitRetry(CatalogResponse answer) {
      return (answer.status() == 429 || answer.status() == 503) && retries.incrementAndGet() <= 3;
    }

    @Override
    public CatalogResponse load(TableIdentifier table) {
      loaded.add(table);
      if (loaded.size() > tablesThatFit) {
        release(table);
        return CatalogResponse.error(413, "MetadataTooLargeException", "It does not fit.");
      }
      return line.load().apply(table);
    }

    @Override
    public void release(TableIdentifier table) {
      loaded.remove(table);
    }

    @Override
    public CatalogResponse successResponse(CatalogResponse loaded) {
      return loaded;
    }

    @Override
    public CatalogResponse error(int status, String type, String message) {
      return CatalogResponse.error(status, type, message);
    }
  }
}
