package io.sinter.cluster.store;

import io.sinter.engine.internal.storage.Json;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.HandleCallback;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jspecify.annotations.Nullable;

/**
 * Runs the store's statements, and reports their failures as {@link StoreException}.
 *
 * @param bound the connection of a transaction; if null, each statement commits on its own
 */
record Sql(Jdbi jdbi, @Nullable Handle bound) {
  /** Reads the current row of a result. */
  @FunctionalInterface
  interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** Runs statements on an open connection, whose owner translates their failures. */
  static Sql on(Handle handle) {
    return new Sql(handle.getJdbi(), handle);
  }

  /** Reads a column of epoch milliseconds that may be NULL. */
  static @Nullable Instant time(ResultSet row, String column) throws SQLException {
    long millis = row.getLong(column);
    return row.wasNull() ? null : Instant.ofEpochMilli(millis);
  }

  /** Returns the number of rows that changed. */
  int execute(String statement, @Nullable Object... values) {
    return withHandle(handle -> handle.execute(statement, values));
  }

  /** Runs the statement for each item, and returns the number of rows that each one changed. */
  <T> int[] batch(String statement, Collection<T> items, Function<T, List<?>> values) {
    return withHandle(
        handle -> {
          try (PreparedBatch batch = handle.prepareBatch(statement)) {
            items.forEach(item -> batch.add(values.apply(item).toArray()));
            return batch.execute();
          }
        });
  }

  <T> List<T> list(RowReader<T> reader, String query, Object... values) {
    return withHandle(
        handle -> handle.select(query, values).map((row, context) -> reader.read(row)).list());
  }

  List<String> strings(String query, Object... values) {
    return list(row -> row.getString(1), query, values);
  }

  /** Parses the first column of each row as JSON. */
  <T> List<T> documents(Class<T> type, String query, Object... values) {
    return list(row -> Json.read(row.getString(1), type), query, values);
  }

  /** The first column of the only row; empty if there is no row, or if the value is NULL. */
  <T> Optional<T> value(Class<T> type, String query, Object... values) {
    return withHandle(handle -> handle.select(query, values).mapTo(type).findOne());
  }

  /** Like {@link #value}, for a column that holds JSON. */
  <T> Optional<T> document(Class<T> type, String query, Object... values) {
    return value(String.class, query, values).map(json -> Json.read(json, type));
  }

  /** Runs the work in one transaction. It must use the {@code Sql} that it is given. */
  <T> T inTransaction(Function<Sql, T> work) {
    return withHandle(handle -> handle.inTransaction(same -> work.apply(on(same))));
  }

  void useTransaction(Consumer<Sql> work) {
    inTransaction(
        tx -> {
          work.accept(tx);
          return true;
        });
  }

  <T, X extends Exception> T withHandle(HandleCallback<T, X> work) throws X {
    if (bound != null) {
      return work.withHandle(bound);
    }
    try {
      return jdbi.withHandle(work);
    } catch (JdbiException e) {
      throw new StoreException(e);
    }
  }
}
