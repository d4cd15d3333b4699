package io.sinter.engine.internal.publish;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.storage.CatalogAnswer;
import io.sinter.engine.internal.storage.FrozenTable;
import java.time.Instant;
import java.util.Optional;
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

  /** Loads the newest version of the table. */
  public FrozenTable reload() {
    return FrozenTable.reload(table, uuid);
  }

  /** Waits for the gate, and sends what {@code build} gives for the newest version. */
  public Result attempt(Function<FrozenTable, Optional<Update>> build) {
    // The gate may call the attempt on another thread, and the attempt must not throw.
    AtomicReference<Supplier<Result>> result = new AtomicReference<>();
    CommitGate.Attempt attempt =
        deadline -> {
          try {
            FrozenTable head = reload();
            Update update = build.apply(head).orElse(null);
            Result sent =
                update == null
                    ? new Result(Status.NO_CHANGE, head, null)
                    : send(head, update, deadline);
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
              || answer == CatalogAnswer.TOO_LARGE;
      return new Result(refused ? Status.REJECTED : Status.UNKNOWN, head, e);
    }
  }

  private boolean isInTime(Instant deadline) {
    context.progress().checkpoint();
    return !context.clock().instant().isAfter(deadline);
  }
}
