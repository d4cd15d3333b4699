package io.sinter.engine.internal.protect;

import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.publish.CompactReceipt;
import io.sinter.engine.internal.publish.VisibleHistory;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Parallel;
import io.sinter.engine.internal.storage.WriteBehindIO;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One try at fitting a commit, or the parts of a batch, onto one version of a table. */
final class TableRebase {
  private static final Logger LOG = LoggerFactory.getLogger(TableRebase.class);
  private static final int READS = 16;

  /** All of a batch's manifests and their entries are in memory at once. */
  private static final int MAX_BATCH_ENTRIES = 30_000;

  private final ProtectedTable table;
  private final FrozenTable loaded;
  private final SnapshotFilesCache fileCache;
  private final Consumer<String> creating;
  private final List<CompactReceipt> receipts;
  private final AppendedFileCheck appendedFiles = new AppendedFileCheck();
  private @Nullable Boolean showsHistory;

  /** The parts that will be sent in another form than their clients'. */
  final List<CommitRequest> changed = new ArrayList<>();

  int rebasedParts;
  boolean staleByMaintenance;
  boolean strandsBranch;
  boolean racesOtherWriters;

  /** {@code creating} hears of each file before it is written. */
  TableRebase(
      ProtectedTable table,
      FrozenTable loaded,
      SnapshotFilesCache fileCache,
      Consumer<String> creating) {
    this.table = table;
    this.loaded = loaded;
    this.fileCache = fileCache;
    this.creating = creating;
    this.receipts = table.receipts();
  }

  /**
   * The commit for this version, which is the client's own if a rebase would not help.
   *
   * @param mustChange whether it deletes rows of a file that Sinter has replaced
   */
  CommitRequest of(ClientExchange.Part part, boolean mustChange) throws CommitConflictException {
    CommitRequest moved =
        rebase(part, loaded, mustChange, () -> ParsedCommit.read(part.commit(), loaded, fileCache));
    if (rebasedParts > 0) {
      changed.add(part.commit());
    }
    return moved;
  }

  /**
   * Plain appends as one commit, each after those before it. One that cannot follow is left out.
   */
  CommitRequest ofBatch(List<ClientExchange.Part> parts) throws CommitConflictException {
    if (!showsHistory()) {
      throw new CommitConflictException("the catalog would show only the last of the appends");
    }
    ClientFileCheck files = new ClientFileCheck(loaded, MAX_BATCH_ENTRIES);
    List<Optional<ParsedCommit>> read =
        Parallel.map(
            parts,
            READS,
            part ->
                leaveOutOnFailure(
                    () -> ParsedCommit.read(part.commit(), loaded, fileCache, files)));
    // Each snapshot needs the manifest list of the one before it, and need not wait for storage.
    WriteBehindIO io = new WriteBehindIO(loaded.io());
    FrozenTable head = new FrozenTable(loaded.name(), loaded.metadata(), io);
    List<CommitRequest> kept = new ArrayList<>();
    for (int index = 0; index < parts.size(); index++) {
      ClientExchange.Part part = parts.get(index);
      FrozenTable before = head;
      Optional<CommitRequest> moved =
          read.get(index)
              .flatMap(
                  parsed -> leaveOutOnFailure(() -> rebase(part, before, false, () -> parsed)));
      Optional<FrozenTable> after =
          moved.flatMap(commit -> leaveOutOnFailure(() -> commit.applyTo(before)));
      if (after.isPresent()) {
        head = after.get();
        kept.add(moved.orElseThrow());
        changed.add(part.commit());
      }
    }
    // A part that is left out is sent again by itself, and its rejection is counted then.
    staleByMaintenance = false;
    if (kept.isEmpty()) {
      throw new CommitConflictException("none of the appends can be rebased");
    }
    io.flush();
    return CommitRequest.join(kept);
  }

  private CommitRequest rebase(
      ClientExchange.Part part, FrozenTable head, boolean mustChange, Supplier<ParsedCommit> parsed)
      throws CommitConflictException {
    CommitRequest commit = part.commit();
    InterveningSnapshots intervening = findIntervening(commit, head);
    strandsBranch = intervening.strandsBranch();
    if (intervening.isEmpty() && !mustChange) {
      staleByMaintenance = strandsBranch;
      return commit;
    }
    racesOtherWriters |= intervening.hasOtherWriters();
    staleByMaintenance = !intervening.hasOtherWriters();
    if (!table.protectsWriters()) {
      throw new CommitConflictException(PolicyKeys.PROTECT_WRITERS.property() + " is false");
    }
    CommitRebaser rebaser = new CommitRebaser(commit, intervening, receipts, fileCache, creating);
    rebaser.checkCommit(head);
    ParsedCommit steps = parsed.get();
    if (intervening.hasOtherWriters()) {
      long tip = intervening.bases().values().iterator().next().to();
      appendedFiles.check(fileCache.of(head, head.snapshot(tip)), steps);
    }
    CommitRequest moved = rebaser.replayOnto(head, steps);
    if (intervening.hasMaintenance()) {
      table.markRebased(part.writer());
    }
    rebasedParts++;
    return intervening.hasOtherWriters() ? moved.requiringLayoutOf(head) : moved;
  }

  private InterveningSnapshots findIntervening(CommitRequest commit, FrozenTable head)
      throws CommitConflictException {
    Optional<InterveningSnapshots> own = InterveningSnapshots.find(commit, head, receipts);
    // Sinter's commits alone cannot explain a snapshot on a branch that the client found empty.
    boolean explained =
        own.isPresent()
            && !own.get().isEmpty()
            && !commit.assertedRefs().containsValue(Optional.empty());
    boolean mayPassWriters =
        !explained && table.rebasesAppends() && AppendRule.isPlainAppend(commit) && showsHistory();
    return (mayPassWriters ? AppendRule.findIntervening(commit, head, receipts).or(() -> own) : own)
        .orElseThrow(() -> new CommitConflictException("another writer has committed since"));
  }

  /** Without that, nothing shows what other writers did, or whether a joined commit landed. */
  private boolean showsHistory() {
    if (showsHistory == null) {
      showsHistory = VisibleHistory.of(loaded) == VisibleHistory.COMPLETE;
    }
    return showsHistory;
  }

  @FunctionalInterface
  private interface Step<T> {
    T take() throws CommitConflictException;
  }

  private <T> Optional<T> leaveOutOnFailure(Step<T> step) {
    try {
      return Optional.of(step.take());
    } catch (CommitConflictException | RuntimeException e) {
      LOG.debug("Leaving an append to {} out of a batch: {}", loaded.name(), Causes.describe(e));
      return Optional.empty();
    }
  }
}
