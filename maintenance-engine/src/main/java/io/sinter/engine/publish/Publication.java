package io.sinter.engine.publish;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.deletes.PositionDeleteFiles;
import io.sinter.engine.layout.Layouts;
import io.sinter.engine.layout.Totals;
import io.sinter.engine.plan.Obstacles;
import io.sinter.engine.policy.Keys;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.policy.Values;
import io.sinter.engine.snapshot.SnapshotWriter;
import io.sinter.engine.storage.CatalogAnswer;
import io.sinter.engine.storage.FrozenTable;
import io.sinter.engine.storage.NewFiles;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jspecify.annotations.Nullable;

/** Takes one proposal to the catalog: validate, write the receipt, commit once, and repeat. */
public final class Publication {
  private static final int MAX_CONFLICTS = 100;
  private static final int MAX_REFUSALS_WITHOUT_CHANGE = 3;
  private static final int LOOKS_FOR_UNKNOWN = 5;
  private static final String COMMIT = "commit to this table";

  private final GatedCommit commit;
  private final Layouts layouts;
  private final Proposal proposal;
  private final Surroundings around;
  private final Duration maxWait;
  private final Instant start;
  private final SnapshotWriter writer;
  private final PositionDeleteFiles deletes;
  private Optional<Proposal.Draft> draft = Optional.empty();
  private @Nullable TableMetadata draftedOn;

  private @Nullable Receipt sent;
  private int conflicts;
  private int refusalsWithoutChange;

  /** The last attempt whose conflict the table did not explain, and which may land yet. */
  private @Nullable Receipt inDoubt;

  private Publication(
      Table table, Layouts layouts, Policy policy, Proposal proposal, Surroundings around) {
    this.commit = new GatedCommit(table, around);
    this.layouts = layouts;
    this.proposal = proposal;
    this.around = around;
    this.maxWait = policy.get(Keys.MAX_WAIT);
    this.start = around.clock().instant();
    NewFiles files = new NewFiles(FrozenTable.of(table), around.journal()::creating);
    this.writer =
        new SnapshotWriter(((HasTableOperations) table).operations().newSnapshotId(), files);
    this.deletes = new PositionDeleteFiles(files);
  }

  /**
   * Commits what is still valid of the proposal.
   *
   * @return empty if nothing of it is
   * @throws UnknownOutcomeException if the commit may yet land
   */
  public static Optional<Receipt> publish(
      Table table, Layouts layouts, Policy policy, Proposal proposal, Surroundings around) {
    return new Publication(table, layouts, policy, proposal, around).run();
  }

  private Optional<Receipt> run() {
    boolean saidAudit = false;
    while (true) {
      around.progress().checkpoint();
      FrozenTable head = commit.reload();
      if (hasLandedLate(head)) {
        return landed(requireNonNull(inDoubt));
      }
      Optional<Snapshot> audited = audit(head);
      if (audited.isPresent()) {
        if (!saidAudit) {
          around
              .progress()
              .log(
                  "Waiting up to %s, because the unpublished snapshot %d builds on main."
                      .formatted(Values.formatDuration(maxWait), audited.get().snapshotId()));
          saidAudit = true;
        }
        around.progress().pause(Duration.ofSeconds(1));
        continue;
      }
      // The slow part happens here, before any client is held.
      if (prepare(head).isEmpty()) {
        return Optional.empty();
      }
      GatedCommit.Result result = commit.attempt(this::update);
      if (result.status() == GatedCommit.Status.NO_CHANGE && hasLandedLate(result.base())) {
        return landed(requireNonNull(inDoubt));
      } else if (draft.isEmpty()) {
        return Optional.empty();
      } else if (hasLanded(result)) {
        return landed(requireNonNull(sent));
      }
    }
  }

  /** The commit for the version that was loaded under the gate, if one is to be sent. */
  private Optional<GatedCommit.Update> update(FrozenTable head) {
    if (hasLandedLate(head) || audit(head).isPresent() || prepare(head).isEmpty()) {
      return Optional.empty();
    }
    Proposal.Draft ready = draft.orElseThrow();
    Receipt receipt = receipt(ready, head);
    sent = receipt;
    return Optional.of(
        new GatedCommit.Update(
            TableMetadata.buildFrom(head.metadata())
                .setBranchSnapshot(ready.snapshot(), SnapshotRef.MAIN_BRANCH)
                .build(),
            () -> around.journal().open(receipt),
            () -> {
              if (inDoubt == null) {
                around.journal().settle(receipt, false);
              }
            }));
  }

  /** False if the commit may be made anew. It throws where trying again is wrong or of no use. */
  private boolean hasLanded(GatedCommit.Result result) {
    return switch (result.status()) {
      case LANDED -> true;
      case NO_CHANGE, TOO_LATE -> false;
      case REFUSED ->
          resolveRefusal(requireNonNull(sent), result.base().metadata(), result.failure());
      case UNKNOWN -> resolveUnknown(requireNonNull(sent), result.failure());
    };
  }

  private boolean resolveRefusal(Receipt receipt, TableMetadata base, RuntimeException cause) {
    FrozenTable after = commit.reload();
    if (Settlement.landedThoughRefused(receipt, after)) {
      return true;
    }
    boolean unchanged = isSameVersion(after.metadata(), base);
    if (cause instanceof CommitFailedException && !explainsConflict(base, after.metadata())) {
      // A later attempt takes over the receipt, and may name other files.
      around.journal().forget(receipt.files());
      inDoubt = receipt;
      if (++conflicts >= MAX_CONFLICTS
          || (unchanged && ++refusalsWithoutChange >= MAX_REFUSALS_WITHOUT_CHANGE)) {
        throw new UnknownOutcomeException(receipt, cause);
      } else if (unchanged) {
        around.progress().pause(Duration.ofMillis(250L << refusalsWithoutChange));
      }
      return false;
    }
    // A commit that was sent twice can have landed, and been overwritten, before its refusal came.
    long number = receipt.sequenceNumber();
    if (!unchanged && (number == 0 || after.metadata().lastSequenceNumber() > number)) {
      VisibleHistory.of(after).settleAsLost(around.journal(), receipt);
    } else {
      around.journal().settle(receipt, false);
    }
    inDoubt = null;
    if (CatalogAnswer.of(cause).isDenial()) {
      throw new CatalogRefusal(COMMIT, cause);
    } else if (unchanged) {
      giveUpAfter(++refusalsWithoutChange, MAX_REFUSALS_WITHOUT_CHANGE, cause);
    }
    giveUpAfter(++conflicts, MAX_CONFLICTS, cause);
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

  private boolean hasLandedLate(FrozenTable head) {
    return inDoubt != null && head.snapshot(inDoubt.snapshotId()) != null;
  }

  private Optional<Proposal.Draft> prepare(FrozenTable head) {
    if (draftedOn == null || !isSameVersion(draftedOn, head.metadata())) {
      Obstacles.toWriting(head)
          .ifPresent(
              reason -> {
                throw new IllegalStateException(reason);
              });
      draft = proposal.against(layouts.ofHead(head), writer, deletes);
      draftedOn = head.metadata();
    }
    return draft;
  }

  private Optional<Snapshot> audit(FrozenTable head) {
    Instant now = around.clock().instant();
    return now.isBefore(start.plus(maxWait))
        ? Audits.pendingSince(head, now.minus(maxWait))
        : Optional.empty();
  }

  private Receipt receipt(Proposal.Draft ready, FrozenTable head) {
    Snapshot snapshot = ready.snapshot();
    List<String> files = new ArrayList<>(List.of(snapshot.manifestListLocation()));
    snapshot.allManifests(head.io()).stream()
        .filter(manifest -> Objects.equals(manifest.snapshotId(), snapshot.snapshotId()))
        .forEach(manifest -> files.add(manifest.path()));
    ready.edit().added().forEach(file -> files.add(file.location()));
    ready.moves().forEach(move -> files.add(move.rowMap()));
    return new Receipt(
        head.uuid().toString(),
        snapshot.snapshotId(),
        snapshot.parentId(),
        snapshot.sequenceNumber(),
        around.clock().instant(),
        ready.effect(),
        ready.moves(),
        ready.staged(),
        files,
        Totals.of(ready.edit().removed()),
        Totals.of(ready.edit().added()),
        ready.carriedOver());
  }

  private boolean resolveUnknown(Receipt receipt, RuntimeException cause) {
    for (int look = 0; look < LOOKS_FOR_UNKNOWN; look++) {
      if (look > 0) {
        around.progress().pause(Duration.ofMillis(250L << look));
      }
      VisibleHistory history;
      try {
        FrozenTable head = commit.reload();
        Settlement.Verdict verdict = Settlement.of(receipt, head, around.clock().instant());
        if (verdict == Settlement.Verdict.LANDED) {
          return true;
        } else if (verdict == Settlement.Verdict.OPEN) {
          continue;
        }
        history = VisibleHistory.of(head);
      } catch (RuntimeException e) {
        cause.addSuppressed(e);
        continue;
      }
      history.settleAsLost(around.journal(), receipt);
      giveUpAfter(++conflicts, MAX_CONFLICTS, cause);
      return false;
    }
    throw new UnknownOutcomeException(receipt, cause);
  }

  private Optional<Receipt> landed(Receipt receipt) {
    around.journal().settle(receipt, true);
    return Optional.of(receipt);
  }

  private static boolean isSameVersion(TableMetadata one, TableMetadata other) {
    return one.metadataFileLocation() != null
        && one.metadataFileLocation().equals(other.metadataFileLocation());
  }

  private static void giveUpAfter(int count, int limit, RuntimeException cause) {
    if (count >= limit && CatalogAnswer.of(cause) == CatalogAnswer.BAD_REQUEST) {
      throw new CatalogRefusal(COMMIT, cause);
    } else if (count >= limit) {
      throw new IllegalStateException(
          "The catalog refused the commit " + count + " times: " + cause.getMessage(), cause);
    }
  }
}
