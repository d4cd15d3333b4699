package io.sinter.cluster.store;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.sinter.engine.storage.Causes;
import java.nio.file.Path;
import java.time.Clock;
import org.flywaydb.core.Flyway;
import org.jdbi.v3.core.Jdbi;

/**
 * The database of runs, receipts and counters. If it is lost, history goes and tables stay whole.
 */
public final class Store implements AutoCloseable {
  private static final String SQLITE = "jdbc:sqlite:";

  private final HikariDataSource pool;
  private final Runs runs;
  private final History history;
  private final RunLogs logs;
  private final Receipts receipts;
  private final Counters counters;
  private final Pauses pauses;
  private final Deletions deletions;
  private final Registrations registrations;

  private Store(HikariDataSource pool, Clock clock) {
    Jdbi jdbi = Jdbi.create(pool);
    this.pool = pool;
    this.runs = new Runs(jdbi, clock);
    this.history = new History(jdbi);
    this.logs = new RunLogs(jdbi, clock);
    this.receipts = new Receipts(jdbi, clock);
    this.counters = new Counters(jdbi);
    this.pauses = new Pauses(jdbi, clock);
    this.deletions = new Deletions(jdbi, clock, pauses, counters);
    this.registrations = new Registrations(jdbi);
  }

  /** The URL of the store that a data folder holds. */
  public static String urlIn(Path dataDir) {
    return SQLITE + fileIn(dataDir).toUri();
  }

  public static Path fileIn(Path dataDir) {
    return dataDir.toAbsolutePath().resolve("sinter.db");
  }

  /**
   * Opens the store, and brings its tables up to this release.
   *
   * @throws IllegalStateException if it cannot be reached, or is of a newer release
   */
  public static Store open(String url, Clock clock) {
    if (!url.startsWith(SQLITE)) {
      // The URL stays out of the message, since it can hold a password.
      throw new IllegalArgumentException(
          "Cannot use that store. Give a JDBC URL such as " + SQLITE + "sinter.db.");
    }
    HikariConfig config = new HikariConfig();
    config.setPoolName("sinter-store");
    config.setJdbcUrl(url);
    config.setMaximumPoolSize(6);
    config.setConnectionTimeout(5000);
    config.setInitializationFailTimeout(1);
    config.addDataSourceProperty("journal_mode", "WAL");
    // A receipt must outlive a power cut, since its commit may.
    config.addDataSourceProperty("synchronous", "FULL");
    config.addDataSourceProperty("foreign_keys", "true");
    config.addDataSourceProperty("busy_timeout", "20000");
    config.addDataSourceProperty("transaction_mode", "IMMEDIATE");
    HikariDataSource pool = null;
    try {
      pool = new HikariDataSource(config);
      Flyway.configure()
          .dataSource(pool)
          .locations("classpath:io/sinter/cluster/store")
          .ignoreMigrationPatterns(new String[0])
          .load()
          .migrate();
      return new Store(pool, clock);
    } catch (RuntimeException e) {
      if (pool != null) {
        pool.close();
      }
      throw new IllegalStateException("Cannot open the store: " + Causes.describe(e), e);
    }
  }

  public Runs runs() {
    return runs;
  }

  public History history() {
    return history;
  }

  public RunLogs logs() {
    return logs;
  }

  public Receipts receipts() {
    return receipts;
  }

  public Counters counters() {
    return counters;
  }

  public Pauses pauses() {
    return pauses;
  }

  public Registrations registrations() {
    return registrations;
  }

  public Deletions deletions() {
    return deletions;
  }

  @Override
  public void close() {
    pool.close();
  }
}
