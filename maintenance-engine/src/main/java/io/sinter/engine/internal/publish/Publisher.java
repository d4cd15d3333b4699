package io.sinter.engine.internal.publish;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.deletes.DeleteFileWriter;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.plan.UnpublishedWork;
import io.sinter.engine.internal.plan.UnsupportedFeatures;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.publish.CommitOutcomeResolver.CommitOutcome;
import io.sinter.engine.internal.snapshot.SnapshotWriter;
import io.sinter.engine.internal.storage.CatalogAnswer;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jspecify.annotations.Nullable;

/** Takes one proposal to the catalog: validate, write the receipt, commit once, and repeat. */
public final class Publisher {
  private static final int MAX_CONFLICTS = 100;
  private static final int MAX_REFUSALS_WITHOUT_CHANGE = 3;
  private static final int LOADS_FOR_UNKNOWN = 5;

  /** Some catalogs answer an update that they do not know as they would a passing fault. */
  private static final int MAX_UNCLEAR_FAILURES_WITH_STATISTICS = 2;

  /** One miss can be chance, and the next attempt may find its draft still good. */
  private static final int MAX_MISSED_DEADLINES_WITH_RECOUNT = 3;

  private static final String COMMIT = "commit to this table";

  private final Table table;
  private final GatedCommit commit;
  private final SnapshotFilesCache fileCache;
  private final SnapshotProposal proposal;
  private final BranchMover branches;
  private final RunContext context;
  private final Duration maxWait;
  private final Instant start;
  private final SnapshotWriter writer;
  private final DeleteFileWriter deletes;
  private Optional<PreparedCommit> draft = Optional.empty();
  private @Nullable TableMetadata draftedOn;

  private @Nullable UnpublishedWork unpublished;
  private @Nullable CommitReceipt sent;
  private int conflicts;
  private int refusalsWithoutChange;
  private int unclearFailuresWithStatistics;
  private int missedDeadlinesWithRecount;
  private CarriedStatistics.Kinds carried = CarriedStatistics.Kinds.ALL;

  /** The last attempt whose conflict the table did not explain, and which may land yet. */
  private @Nullable CommitReceipt inDoubt;

  private Publisher(
      Table table,
      SnapshotFilesCache fileCache,
      Policy policy,
      SnapshotProposal proposal,
      BranchMover branches,
      RunContext context) {
    this.table = table;
    this.commit = new GatedCommit(table, context);
    this.fileCache = fileCache;
    this.proposal = proposal;
    this.branches = branches;
    this.context = context;
    this.maxWait = policy.get(PolicyKeys.MAX_WAIT);
    this.start = context.clock().instant();
    OutputFiles files = new OutputFiles(FrozenTable.of(table), context.journal()::recordNewFile);
    this.writer =
        new SnapshotWriter(((HasTableOperations) table).operations().newSnapshotId(), files);
    this.deletes = new DeleteFileWriter(files);
  }

  /**
   * Commits what is still valid of the proposal.
   *
   * @return empty if nothing of it is
   * @throws UnknownOutcomeException if the commit may yet land
   * @throws UnpublishedWorkException if the commit would strand a branch or a staged snapshot
   */
  public static Optional<CommitReceipt> publish(
      Table table,
      SnapshotFilesCache fileCache,
      Policy policy,
      SnapshotProposal proposal,
      BranchMover branches,
      RunContext context) {
    return new Publisher(table, fileCache, policy, proposal, branches, context).run();
  }

  private Optional<CommitReceipt> run() {
    boolean saidAudit = false;
    while (true) {
      context.progress().checkpoint();
      FrozenTable head = commit.reload();
      if (wasCommittedLate(head)) {
        return recordCommitted(requireNonNull(inDoubt));
      }
      if (waitsForBranch(head)) {
        if (!saidAudit) {
          String line =
              "Waiting up to %s, because the branch %s builds on main and may be in use."
                  .formatted(
                      Units.formatDuration(maxWait), unpublishedWork(head).branches().firstKey());
          context.progress().log(line);
          saidAudit = true;
        }
        context.progress().sleep(Duration.ofSeconds(1));
        continue;
      }
      // The slow part happens here, before any client is held.
      if (prepare(head).isEmpty()) {
        return Optional.empty();
      }
      GatedCommit.Result result = commit.attempt(this::update);
      if (result.status() == GatedCommit.Status.NO_CHANGE && wasCommittedLate(result.base())) {
        return recordCommitted(requireNonNull(inDoubt));
      } else if (draft.isEmpty()) {
        return Optional.empty();
      } else if (wasCommitted(result)) {
        return recordCommitted(requireNonNull(sent));
      }
    }
  }

  /** The commit for the version that was loaded under the gate, if one is to be sent. */
  private Optional<GatedCommit.Update> update(FrozenTable head) {
    if (wasCommittedLate(head) || waitsForBranch(head) || prepare(head).isEmpty()) {
      return Optional.empty();
    }
    PreparedCommit ready = draft.orElseThrow();
    CommitReceipt receipt = ready.receipt().sentAt(context.clock().instant());
    sent = receipt;
    return Optional.of(
        new GatedCommit.Update(
            ready.applyTo(head.metadata()),
            () -> context.journal().openReceipt(receipt),
            () -> {
              if (inDoubt == null) {
                context.journal().resolve(receipt, false);
              }
            }));
  }

  /** False if the commit may be made anew. It throws where trying again is wrong or of no use. */
  private boolean wasCommitted(GatedCommit.Result result) {
    return switch (result.status()) {
      case COMMITTED -> true;
      case NO_CHANGE -> false;
      case TOO_LATE -> {
        suspectRecount();
        yield false;
      }
      case REJECTED ->
          resolveRejection(requireNonNull(sent), result.base().metadata(), result.failure());
      case UNKNOWN -> resolveUnknown(requireNonNull(sent), result.failure());
    };
  }

  private boolean resolveRejection(
      CommitReceipt receipt, TableMetadata base, RuntimeException cause) {
    FrozenTable after = commit.reload();
    if (CommitOutcomeResolver.committedDespiteRejection(receipt, after)) {
      return true;
    }
    boolean unchanged = isSameVersion(after.metadata(), base);
    if (cause instanceof CommitFailedException && !explainsConflict(base, after.metadata())) {
      // A later attempt takes over the receipt, and may name other files.
      context.journal().forgetFiles(receipt.files());
      inDoubt = receipt;
      suspectStatistics(cause);
      if (++conflicts >= MAX_CONFLICTS
          || (unchanged && ++refusalsWithoutChange >= MAX_REFUSALS_WITHOUT_CHANGE)) {
        throw new UnknownOutcomeException(receipt, cause);
      } else if (unchanged) {
        context.progress().sleep(Duration.ofMillis(250L << refusalsWithoutChange));
      }
      return false;
    }
    // A commit that was sent twice can have landed, and been overwritten, before its refusal came.
    long number = receipt.sequenceNumber();
    if (!unchanged && (number == 0 || after.metadata().lastSequenceNumber() > number)) {
      VisibleHistory.of(after).resolveAsLost(context.journal(), receipt);
    } else {
      context.journal().resolve(receipt, false);
    }
    inDoubt = null;
    if (CatalogAnswer.of(cause) == CatalogAnswer.THROTTLED) {
      return false;
    } else if (carriesStatistics() && !explainsConflict(base, after.metadata())) {
      leaveOutStatistics(cause);
      return false;
    } else if (CatalogAnswer.of(cause).isDenial()) {
      throw new CatalogRejectionException(COMMIT, cause);
    } else if (unchanged) {
      failIfExhausted(++refusalsWithoutChange, MAX_REFUSALS_WITHOUT_CHANGE, cause);
    }
    failIfExhausted(++conflicts, MAX_CONFLICTS, cause);
    return false;
  }

  /**
   * Iceberg's client posts again after a 408 or a 5xx if it has an idempotency key. A conflict that
   * no other commit explains may be with the first post, which is still at work or which a replica
   * does not show yet.
   */
  private static boolean explainsConflict(TableMetadata base, TableMetadata after) {
    return after.lastSequenceNumber() > base.lastSequenceNumber()
        || !Objects.equals(after.ref(SnapshotRef.MAIN_BRANCH), base.ref(SnapshotRef.MAIN_BRANCH));
  }

  private boolean carriesStatistics() {
    return draft.filter(PreparedCommit::carriesStatistics).isPresent();
  }

  private void suspectStatistics(RuntimeException cause) {
    if (carriesStatistics()
        && ++unclearFailuresWithStatistics >= MAX_UNCLEAR_FAILURES_WITH_STATISTICS) {
      leaveOutStatistics(cause);
    }
  }

  /** Each change of the table takes a new recount under the gate, in time that grows with it. */
  private void suspectRecount() {
    if (draft.filter(PreparedCommit::carriesPartitionStatistics).isPresent()
        && ++missedDeadlinesWithRecount >= MAX_MISSED_DEADLINES_WITH_RECOUNT) {
      carried = CarriedStatistics.Kinds.COLUMNS;
      draftedOn = null;
      context
          .progress()
          .log(
              "The new snapshot gets no partition statistics, because writers cannot be held for as long as the commit takes with them.");
    }
  }

  /** The work matters more than they do. */
  private void leaveOutStatistics(RuntimeException cause) {
    carried = CarriedStatistics.Kinds.NONE;
    draftedOn = null;
    context
        .progress()
        .log(
            "The catalog did not take the commit with the table's statistics, so Sinter sends it without them: "
                + Causes.describe(cause));
  }

  private PreparedCommit withStatistics(FrozenTable head, PreparedCommit plain) {
    return plain.carrying(CarriedStatistics.of(head, plain, carried, fileCache, context));
  }

  private boolean wasCommittedLate(FrozenTable head) {
    return inDoubt != null && head.snapshot(inDoubt.snapshotId()) != null;
  }

  private Optional<PreparedCommit> prepare(FrozenTable head) {
    if (draftedOn == null || !isSameVersion(draftedOn, head.metadata())) {
      Optional<String> unsupported = UnsupportedFeatures.whyNotWritable(head);
      if (unsupported.isPresent()) {
        throw new IllegalStateException(unsupported.get());
      }
      UnpublishedWork work = unpublishedWork(head);
      Optional<String> obstacle = work.whyMainMustStay(context.clock().instant().minus(maxWait));
      if (obstacle.isPresent()) {
        throw new UnpublishedWorkException(obstacle.get());
      }
      draft =
          proposal
              .draftOn(fileCache.ofHead(head), writer, deletes)
              .map(written -> PreparedCommit.of(written, work, branches, context))
              .map(plain -> withStatistics(head, plain));
      draftedOn = head.metadata();
    }
    return draft;
  }

  private UnpublishedWork unpublishedWork(FrozenTable head) {
    if (unpublished == null || !isSameVersion(unpublished.table().metadata(), head.metadata())) {
      unpublished = UnpublishedWork.of(head);
    }
    return unpublished;
  }

  /** To move a branch would fail a row-level statement that is running on it. */
  private boolean waitsForBranch(FrozenTable head) {
    Instant now = context.clock().instant();
    return now.isBefore(start.plus(maxWait))
        && unpublishedWork(head).isActiveSince(now.minus(maxWait));
  }

  private boolean resolveUnknown(CommitReceipt receipt, RuntimeException cause) {
    for (int load = 0; load < LOADS_FOR_UNKNOWN; load++) {
      if (load > 0) {
        context.progress().sleep(Duration.ofMillis(250L << load));
      }
      VisibleHistory history;
      try {
        FrozenTable head = commit.reload();
        CommitOutcome outcome =
            CommitOutcomeResolver.outcomeOf(receipt, head, context.clock().instant());
        if (outcome == CommitOutcome.COMMITTED) {
          return true;
        } else if (outcome == CommitOutcome.UNRESOLVED) {
          continue;
        }
        history = VisibleHistory.of(head);
      } catch (RuntimeException e) {
        cause.addSuppressed(e);
        continue;
      }
      history.resolveAsLost(context.journal(), receipt);
      failIfExhausted(++conflicts, MAX_CONFLICTS, cause);
      return false;
    }
    if (carriesStatistics()) {
      // Of two commits with one snapshot id only one can land, whichever that is.
      context.journal().forgetFiles(receipt.files());
      inDoubt = receipt;
      suspectStatistics(cause);
      return false;
    }
    throw new UnknownOutcomeException(receipt, cause);
  }

  private Optional<CommitReceipt> recordCommitted(CommitReceipt receipt) {
    context.journal().resolve(receipt, true);
    reportStrandedBranches(receipt);
    return Optional.of(receipt);
  }

  /**
   * No commit can assert that there is no new branch, and its creator may have bypassed the gate.
   */
  private void reportStrandedBranches(CommitReceipt receipt) {
    FrozenTable after = FrozenTable.of(table);
    Long former = receipt.parentId();
    if (former == null || after.snapshot(receipt.snapshotId()) == null) {
      return;
    }
    after
        .refs()
        .forEach(
            (name, ref) -> {
              if (ref.isBranch() && ref.snapshotId() == former) {
                context
                    .progress()
                    .log(
                        "The branch %s was created while this commit was sent, and can no longer be fast-forwarded to. Create it again."
                            .formatted(name));
                context.journal().countStrandedBranch();
              }
            });
  }

  private static boolean isSameVersion(TableMetadata one, TableMetadata other) {
    return one.metadataFileLocation() != null
        && one.metadataFileLocation().equals(other.metadataFileLocation());
  }

  private static void failIfExhausted(int count, int limit, RuntimeException cause) {
    if (count >= limit && CatalogAnswer.of(cause) == CatalogAnswer.BAD_REQUEST) {
      throw new CatalogRejectionException(COMMIT, cause);
    } else if (count >= limit) {
      throw new IllegalStateException(
          "The catalog rejected the commit " + count + " times: " + cause.getMessage(), cause);
    }
  }
}
