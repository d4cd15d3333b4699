package io.sinter.engine.internal.publish;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.storage.CatalogAnswer;
import io.sinter.engine.internal.storage.FrozenTable;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.jspecify.annotations.Nullable;

/**
 * The one way in which maintenance commits. Under the gate it loads the table, builds the change on
 * that version, records it, and sends it once. The caller decides whether to try again.
 */
public final class GatedCommit {
  /**
   * New metadata that is ready to be sent.
   *
   * @param writeAhead stores the change before it is sent, so that a crash cannot hide it
   * @param withdraw undoes {@code writeAhead} for a change that is not sent after all
   */
  public record Update(TableMetadata metadata, Runnable writeAhead, Runnable withdraw) {}

  /** How an attempt ended. */
  public enum Status {
    NO_CHANGE,
    /** A writer could be held no longer, so nothing was sent. */
    TOO_LATE,
    COMMITTED,
    REJECTED,
    UNKNOWN
  }

  /**
   * The end of one attempt.
   *
   * @param base the version that the change was built on
   * @param cause null unless the status is rejected or unknown
   */
  public record Result(Status status, FrozenTable base, @Nullable RuntimeException cause) {
    public RuntimeException failure() {
      return requireNonNull(cause);
    }
  }

  private final Table table;
  private final TableOperations operations;
  private final UUID uuid;
  private final RunContext context;

  public GatedCommit(Table table, RunContext context) {
    this.table = table;
    this.operations = ((HasTableOperations) table).operations();
    this.uuid = table.uuid();
    this.context = context;
  }

  /**
   * Begins a change that requires these refs to be where they are. Iceberg's client asserts only
   * the refs that a commit sets, and leaves out a setting that changes nothing. So the refs are
   * taken away unrecorded and set again, which a catalog takes as no change.
   */
  public static TableMetadata.Builder asserting(TableMetadata base, Set<String> refs) {
    TableMetadata.Builder bare = TableMetadata.buildFrom(base);
    refs.forEach(bare::removeRef);
    TableMetadata.Builder updated =
        TableMetadata.buildFrom(
            bare.discardChanges().withMetadataLocation(base.metadataFileLocation()).build());
    refs.forEach(name -> updated.setRef(name, base.ref(name)));
    return updated;
  }

  /** Loads the newest version of the table. */
  public FrozenTable reload() {
    return FrozenTable.reload(table, uuid);
  }

  /**
   * Waits for the gate, and sends what {@code build} gives for the newest version. After a 429 it
   * leaves the gate and starts over. The table's own loads outside the gate set the pace.
   */
  public Result attempt(Function<FrozenTable, Optional<Update>> build) {
    while (true) {
      AtomicReference<Update> built = new AtomicReference<>();
      Result result = attemptOnce(build.andThen(update -> keep(update, built)));
      RuntimeException cause = result.cause();
      if (cause == null || CatalogAnswer.of(cause) != CatalogAnswer.THROTTLED) {
        return result;
      }
      FrozenTable after = reload();
      Update refused = built.get();
      if (refused != null) {
        String before = result.base().metadata().metadataFileLocation();
        if (before == null || !before.equals(after.metadata().metadataFileLocation())) {
          // The 429 may be for a gateway's second sending, which callers look into after a
          // conflict.
          return new Result(
              Status.REJECTED,
              result.base(),
              new CommitFailedException(cause, "The table changed while the commit was throttled"));
        }
        refused.withdraw().run();
      }
    }
  }

  private static Optional<Update> keep(Optional<Update> update, AtomicReference<Update> kept) {
    update.ifPresent(kept::set);
    return update;
  }

  private Result attemptOnce(Function<FrozenTable, Optional<Update>> build) {
    // The gate may call the attempt on another thread, and the attempt must not throw.
    AtomicReference<Supplier<Result>> result = new AtomicReference<>();
    CommitGate.Attempt attempt =
        deadline -> {
          try {
            Result sent = loadAndSend(build, deadline);
            result.set(() -> sent);
            return sent.status() == Status.COMMITTED || sent.status() == Status.UNKNOWN;
          } catch (RuntimeException e) {
            result.set(
                () -> {
                  throw e;
                });
            return false;
          }
        };
    context.gate().commit(attempt);
    return requireNonNull(result.get()).get();
  }

  private Result loadAndSend(Function<FrozenTable, Optional<Update>> build, Instant deadline) {
    FrozenTable head;
    try {
      head = reload();
    } catch (RuntimeException e) {
      if (CatalogAnswer.of(e) == CatalogAnswer.THROTTLED) {
        return new Result(Status.REJECTED, FrozenTable.of(table), e);
      }
      throw e;
    }
    return build
        .apply(head)
        .map(update -> send(head, update, deadline))
        .orElseGet(() -> new Result(Status.NO_CHANGE, head, null));
  }

  private Result send(FrozenTable head, Update update, Instant deadline) {
    if (!isInTime(deadline)) {
      return new Result(Status.TOO_LATE, head, null);
    }
    update.writeAhead().run();
    // Recording the change can stand still for longer than the writer is held.
    boolean inTime = false;
    try {
      inTime = isInTime(deadline);
    } finally {
      if (!inTime) {
        update.withdraw().run();
      }
    }
    if (!inTime) {
      return new Result(Status.TOO_LATE, head, null);
    }
    try {
      operations.commit(head.metadata(), update.metadata());
      return new Result(Status.COMMITTED, head, null);
    } catch (CommitFailedException | ValidationException | NotAuthorizedException e) {
      return new Result(Status.REJECTED, head, e);
    } catch (RuntimeException e) {
      CatalogAnswer answer = CatalogAnswer.of(e);
      boolean refused =
          answer.isDenial()
              || answer == CatalogAnswer.BAD_REQUEST
              || answer == CatalogAnswer.TOO_LARGE
              || answer == CatalogAnswer.THROTTLED;
      return new Result(refused ? Status.REJECTED : Status.UNKNOWN, head, e);
    }
  }

  private boolean isInTime(Instant deadline) {
    context.progress().checkpoint();
    return !context.clock().instant().isAfter(deadline);
  }
}
