package io.sinter.cluster.store;

import java.nio.file.Path;
import java.time.Clock;
import org.jspecify.annotations.Nullable;

/**
 * The database of runs, receipts and counters. If it is lost, history goes and tables stay whole.
 */
public record Store(
    Database database,
    Runs runs,
    History history,
    RunLogs logs,
    Receipts receipts,
    Counters counters,
    Pauses pauses,
    Deletions deletions,
    Registrations registrations,
    Tallies tallies,
    HealthSamples healthSamples,
    Changes changes,
    Reads reads,
    Spending spending,
    RefusalStore refusals,
    ReferenceStore references,
    Plans plans)
    implements AutoCloseable {
  /** The URL of the store that a data folder holds. */
  public static String urlIn(Path dataDir) {
    return Database.SQLITE + fileIn(dataDir).toUri();
  }

  public static Path fileIn(Path dataDir) {
    return dataDir.toAbsolutePath().resolve("sinter.db");
  }

  /**
   * Opens the store, and brings its tables up to this release.
   *
   * @param password null unless the URL lacks one that is needed
   * @param release Sinter's version, by which refusals are kept
   * @throws IllegalStateException if it cannot be reached, or is of a newer release
   */
  public static Store open(String url, @Nullable String password, String release, Clock clock) {
    Database database = Database.open(url, password);
    Sql sql = database.sql();
    Counters counters = new Counters(sql);
    Pauses pauses = new Pauses(sql, clock);
    return new Store(
        database,
        new Runs(sql, clock),
        new History(sql),
        new RunLogs(sql, clock),
        new Receipts(sql, clock),
        counters,
        pauses,
        new Deletions(sql, clock, pauses, counters),
        new Registrations(sql),
        new Tallies(sql),
        new HealthSamples(sql),
        new Changes(sql, clock),
        new Reads(sql),
        new Spending(sql, clock),
        new RefusalStore(sql, release, clock),
        new ReferenceStore(sql),
        new Plans(sql, clock, Plans.Limits.DEFAULT));
  }

  /** With no separate password, for a release that has no name. */
  public static Store open(String url, Clock clock) {
    return open(url, null, "", clock);
  }

  @Override
  public void close() {
    database.close();
  }
}
