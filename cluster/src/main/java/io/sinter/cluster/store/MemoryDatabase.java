package io.sinter.cluster.store;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.concurrent.Semaphore;
import org.jdbi.v3.core.ConnectionFactory;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.locator.ClasspathSqlLocator;

/** An in-memory SQLite database. It has one connection, which threads take in turn. */
final class MemoryDatabase implements ConnectionFactory {
  private final Connection connection;
  private final Semaphore free = new Semaphore(1);

  private MemoryDatabase(Connection connection) {
    this.connection = connection;
  }

  /** With the tables of one migration. */
  static Sql withMigration(String migration) {
    try {
      Jdbi jdbi =
          Jdbi.create(
              new MemoryDatabase(DriverManager.getConnection(Database.SQLITE + ":memory:")));
      String script =
          ClasspathSqlLocator.create().getResource("io/sinter/cluster/store/" + migration);
      jdbi.useHandle(handle -> handle.createScript(script).execute());
      return new Sql(jdbi, null);
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot open a database in memory", e);
    }
  }

  @Override
  public Connection openConnection() {
    free.acquireUninterruptibly();
    return connection;
  }

  @Override
  public void closeConnection(Connection same) {
    free.release();
  }
}
