package io.sinter.cluster.store;

import java.nio.file.Path;
import java.time.Clock;
import org.jspecify.annotations.Nullable;

/**
 * The database of runs, receipts and counters. If it is lost, history goes and tables stay whole.
 */
public final class Store implements AutoCloseable {
  private final Database database;
  private final Runs runs;
  private final History history;
  private final RunLogs logs;
  private final Receipts receipts;
  private final Counters counters;
  private final Pauses pauses;
  private final Deletions deletions;
  private final Registrations registrations;
  private final Tallies tallies;
  private final HealthSamples healthSamples;
  private final Changes changes;
  private final Reads reads;
  private final Spending spending;
  private final RefusalStore refusals;
  private final ReferenceStore references;
  private final Plans plans;

  private Store(Database database, String release, Clock clock) {
    Sql sql = database.sql();
    this.database = database;
    this.runs = new Runs(sql, clock);
    this.history = new History(sql);
    this.logs = new RunLogs(sql, clock);
    this.receipts = new Receipts(sql, clock);
    this.counters = new Counters(sql);
    this.pauses = new Pauses(sql, clock);
    this.deletions = new Deletions(sql, clock, pauses, counters);
    this.registrations = new Registrations(sql);
    this.tallies = new Tallies(sql);
    this.healthSamples = new HealthSamples(sql);
    this.changes = new Changes(sql, clock);
    this.reads = new Reads(sql);
    this.spending = new Spending(sql, clock);
    this.references = new ReferenceStore(sql);
    this.refusals = new RefusalStore(sql, release, clock);
    this.plans = new Plans(sql, clock, Plans.Limits.DEFAULT);
  }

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
    return new Store(Database.open(url, password), release, clock);
  }

  /** With no separate password, for a release that has no name. */
  public static Store open(String url, Clock clock) {
    return open(url, null, "", clock);
  }

  public Database database() {
    return database;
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

  public Tallies tallies() {
    return tallies;
  }

  public HealthSamples healthSamples() {
    return healthSamples;
  }

  public Changes changes() {
    return changes;
  }

  public Reads reads() {
    return reads;
  }

  public Spending spending() {
    return spending;
  }

  public RefusalStore refusals() {
    return refusals;
  }

  public Plans plans() {
    return plans;
  }

  public ReferenceStore references() {
    return references;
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
    database.close();
  }
}
