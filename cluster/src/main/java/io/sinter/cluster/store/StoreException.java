package io.sinter.cluster.store;

import java.sql.BatchUpdateException;
import java.util.Objects;
import java.util.stream.Stream;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;

/** The store's database could not be reached, or failed a statement. */
public final class StoreException extends RuntimeException {
  StoreException(RuntimeException cause) {
    super("The state store failed", reportOfTheDriver(cause));
    addSuppressed(cause);
  }

  /** The failures that wrap it quote the statement and its arguments. */
  private static @Nullable Throwable reportOfTheDriver(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .filter(cause -> !(cause instanceof JdbiException || cause instanceof BatchUpdateException))
        .findFirst()
        .orElse(null);
  }
}
