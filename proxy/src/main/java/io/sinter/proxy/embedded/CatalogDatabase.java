package io.sinter.proxy.embedded;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.actions.Action;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.apache.iceberg.jdbc.UncheckedInterruptedException;
import org.apache.iceberg.jdbc.UncheckedSQLException;

/** The one connection to the catalog's SQLite file, which a thread can keep for a transaction. */
final class CatalogDatabase extends JdbcClientPool {
  CatalogDatabase(Path file) {
    super(
        1,
        "jdbc:sqlite:" + file.toUri(),
        Map.of(
            "jdbc.journal_mode", "WAL",
            "jdbc.synchronous", "FULL",
            // JdbcCatalog finds nested namespaces with LIKE, and their names are case-sensitive.
            "jdbc.case_sensitive_like", "true"));
  }

  /** Callers queue here, because the pool's own queue can miss a wake-up and sleep a second. */
  @Override
  public synchronized <R> R run(Action<R, Connection, SQLException> action, boolean retry)
      throws SQLException, InterruptedException {
    return super.run(action, retry);
  }

  /** Makes all of the work's statements take effect or none, with no other in between. */
  synchronized <T> T inTransaction(Supplier<T> work) {
    execute("BEGIN IMMEDIATE");
    try {
      T result = work.get();
      execute("COMMIT");
      return result;
    } catch (RuntimeException | Error e) {
      try {
        execute("ROLLBACK");
      } catch (UncheckedSQLException alreadyRolledBack) {
        e.addSuppressed(alreadyRolledBack);
      }
      throw e;
    }
  }

  /** The metadata file of a table or a view. */
  Optional<String> metadataLocation(TableIdentifier name) {
    String sql =
        "SELECT metadata_location FROM iceberg_tables WHERE catalog_name = ? AND table_namespace = ? AND table_name = ?";
    return perform(
        sql,
        connection -> {
          try (PreparedStatement query = connection.prepareStatement(sql)) {
            query.setString(1, LocalJdbcCatalog.NAME);
            query.setString(2, name.namespace().toString());
            query.setString(3, name.name());
            try (ResultSet row = query.executeQuery()) {
              return Optional.ofNullable(row.next() ? row.getString(1) : null);
            }
          }
        });
  }

  private void execute(String sql) {
    perform(
        sql,
        connection -> {
          try (Statement statement = connection.createStatement()) {
            return statement.execute(sql);
          }
        });
  }

  private <R> R perform(String sql, Action<R, Connection, SQLException> action) {
    try {
      return run(action);
    } catch (SQLException e) {
      throw new UncheckedSQLException(e, "Cannot run %s on the catalog's database", sql);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new UncheckedInterruptedException(e, "Interrupted before %s", sql);
    }
  }
}
