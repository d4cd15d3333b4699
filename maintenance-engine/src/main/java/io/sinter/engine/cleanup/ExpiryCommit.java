package io.sinter.engine.cleanup;

import io.sinter.engine.publish.CatalogRefusal;
import io.sinter.engine.publish.GatedCommit;
import io.sinter.engine.publish.Surroundings;
import io.sinter.engine.storage.CatalogAnswer;
import io.sinter.engine.storage.FrozenTable;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jspecify.annotations.Nullable;

/** Removes snapshots under the gate, with every ref asserted. It deletes no file. */
final class ExpiryCommit {
  private static final int MAX_TRIES = 50;

  private final GatedCommit commit;
  private final Ledger ledger;
  private final Surroundings around;

  /** An expiry whose outcome is unknown. It can land after this one, so it stays in the ledger. */
  private final Ledger.@Nullable Intent earlier;

  private Ledger.Intent sent = new Ledger.Intent(Set.of(), Map.of());
  private Map<String, String> properties = Map.of();
  private boolean mayLengthenLog = true;

  ExpiryCommit(Table table, Ledger ledger, Surroundings around) {
    this.commit = new GatedCommit(table, around);
    this.ledger = ledger;
    this.around = around;
    this.earlier = ledger.intent().orElse(null);
  }

  /**
   * Commits what {@code decide} gives for the newest version, after noting it in the ledger.
   *
   * @return the version that it was decided on
   */
  TableMetadata commit(Function<FrozenTable, Ledger.Intent> decide) {
    RuntimeException conflict = null;
    for (int tries = 0; tries < MAX_TRIES; tries++) {
      around.progress().checkpoint();
      GatedCommit.Result result = commit.attempt(head -> update(head, decide.apply(head)));
      if (isDone(result)) {
        return result.base().metadata();
      }
      conflict = result.cause();
    }
    throw new IllegalStateException(
        "Cannot expire snapshots: the table was too busy " + MAX_TRIES + " times", conflict);
  }

  private Optional<GatedCommit.Update> update(FrozenTable head, Ledger.Intent intent) {
    if (intent.snapshots().isEmpty() && intent.refs().isEmpty()) {
      return Optional.empty();
    }
    sent = intent;
    properties = mayLengthenLog ? MetadataLog.lengthening(head.metadata()) : Map.of();
    Set<Long> noted = new HashSet<>(intent.snapshots());
    Optional.ofNullable(earlier).ifPresent(open -> noted.addAll(open.snapshots()));
    Ledger.Intent before = ledger.intent().orElse(null);
    return Optional.of(
        new GatedCommit.Update(
            without(head.metadata(), intent).setProperties(properties).build(),
            () -> ledger.intend(new Ledger.Intent(noted, intent.refs())),
            () -> ledger.intend(before)));
  }

  /** False if the commit is to be tried again. */
  private boolean isDone(GatedCommit.Result result) {
    RuntimeException cause = result.cause();
    if (cause == null) {
      return result.status() != GatedCommit.Status.TOO_LATE;
    }
    // The reply may be lost, or be the refusal of a second sending.
    FrozenTable after = commit.reload();
    if (!sent.snapshots().isEmpty()
        && sent.snapshots().stream().allMatch(id -> after.snapshot(id) == null)) {
      return true;
    }
    boolean unchanged =
        Objects.equals(
            after.metadata().metadataFileLocation(),
            result.base().metadata().metadataFileLocation());
    CatalogAnswer answer = CatalogAnswer.of(cause);
    if (answer.isDenial() || (unchanged && answer == CatalogAnswer.BAD_REQUEST)) {
      ledger.intend(earlier);
      if (properties.isEmpty()) {
        throw new CatalogRefusal("expire snapshots", cause);
      }
      // A catalog may let Sinter remove snapshots, and not set properties.
      mayLengthenLog = false;
    } else if (!(cause instanceof CommitFailedException)) {
      throw cause;
    }
    return false;
  }

  /**
   * Iceberg's client asserts only the refs that a commit sets, and leaves out a setting that
   * changes nothing. So the refs are taken away unrecorded and set again, which a catalog takes as
   * no change.
   */
  private static TableMetadata.Builder without(TableMetadata base, Ledger.Intent intent) {
    TableMetadata.Builder bare = TableMetadata.buildFrom(base);
    base.refs().keySet().forEach(bare::removeRef);
    TableMetadata.Builder updated =
        TableMetadata.buildFrom(
            bare.discardChanges().withMetadataLocation(base.metadataFileLocation()).build());
    base.refs().forEach(updated::setRef);
    intent.refs().keySet().forEach(updated::removeRef);
    return updated.removeSnapshots(intent.snapshots());
  }
}
