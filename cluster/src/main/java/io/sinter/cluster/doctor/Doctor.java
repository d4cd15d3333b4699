package io.sinter.cluster.doctor;

import static java.util.stream.Collectors.groupingBy;

import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.Listing;
import io.sinter.cluster.catalog.Pace;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.watch.Directory;
import io.sinter.cluster.watch.TableStatus;
import io.sinter.engine.cleanup.Advice;
import io.sinter.engine.plan.Obstacles;
import io.sinter.engine.policy.Keys;
import io.sinter.engine.reach.Footprint;
import io.sinter.engine.storage.Causes;
import io.sinter.engine.storage.FrozenTable;
import io.sinter.engine.storage.Parallel;
import java.lang.ref.Reference;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.rest.RESTCatalog;

/**
 * Finds out whether Sinter can work on a catalog, and what to know before enabling its tables. It
 * commits nothing.
 */
public final class Doctor {
  private static final int MAX_PROBES = 10;

  /** The top of a location: its scheme with its bucket, or nothing on local disk. */
  private static final Pattern BUCKET = Pattern.compile("^([^:/]+://[^/]+)?.*", Pattern.DOTALL);

  /** What came of one catalog. {@code healthy} unless a check failed. */
  public record Report(
      String catalog, boolean healthy, int tables, List<Check> checks, List<Finding> findings) {}

  /**
   * What is kept of a table, since thousands of them do not fit the heap.
   *
   * @param fitness how well it serves for trying its storage
   */
  private record Seen(
      TableName name, TableId id, Footprint footprint, String bucket, int fitness) {}

  private final Catalogs catalogs;
  private final String catalog;
  private final Pace pace;
  private final Clock clock;
  private final Clocks clocks;
  private final Function<TableName, Optional<TableStatus>> watched;
  private final List<Finding> findings = Collections.synchronizedList(new ArrayList<>());

  /**
   * For one examination of one catalog.
   *
   * @param watched what a server knows of a table; with no server, nothing
   */
  public Doctor(
      Catalogs catalogs,
      String catalog,
      Pace pace,
      Function<TableName, Optional<TableStatus>> watched,
      Clock clock) {
    this.catalogs = catalogs;
    this.catalog = catalog;
    this.pace = pace;
    this.watched = watched;
    this.clock = clock;
    this.clocks = new Clocks(clock);
  }

  /**
   * Examines the tables under a namespace, or all under the empty one.
   *
   * @param progress told of each table that is done
   * @throws NoSuchNamespaceException if the catalog lists no such namespace
   */
  public Report examine(List<String> namespace, Runnable progress) {
    Access access = Access.of(catalogs, catalog, pace);
    List<Check> checks = new ArrayList<>(List.of(access.catalog(), access.token()));
    List<TableName> names = List.of();
    if (access.works()) {
      Listing listing = Listing.of(catalogs, catalog, pace);
      List<Namespace> namespaces =
          listing.namespaces().stream().filter(one -> isUnder(one, namespace)).toList();
      if (listing.problem() != null) {
        checks.add(Check.failed("listing", "Cannot list all tables: " + listing.problem()));
      } else if (namespaces.isEmpty() && !namespace.isEmpty()) {
        throw new NoSuchNamespaceException(
            "There is no namespace %s in catalog %s.", String.join(".", namespace), catalog);
      }
      names = listing.tables().stream().filter(name -> name.isUnder(namespace)).toList();
      List<Seen> tables =
          Parallel.map(
                  names,
                  name -> {
                    progress.run();
                    return look(name);
                  })
              .stream()
              .flatMap(Optional::stream)
              .toList();
      findTwins(tables);
      findOverlaps(tables, views(namespaces, checks));
      checks.addAll(probe(tables));
      clocks.askCatalog(catalogs.client(catalog).properties());
    } else {
      checks.addAll(
          unprobed("The catalog cannot be used, so there is no table to test storage with."));
    }
    checks.add(clocks.check());
    findings.sort(
        Comparator.comparing(Finding::kind)
            .thenComparing(finding -> String.join(".", finding.namespace()))
            .thenComparing(Finding::name));
    return new Report(
        catalog,
        checks.stream().noneMatch(check -> check.status() == Check.Status.FAILED),
        names.size(),
        checks,
        List.copyOf(findings));
  }

  private static boolean isUnder(Namespace namespace, List<String> levels) {
    return namespace.length() >= levels.size()
        && List.of(namespace.levels()).subList(0, levels.size()).equals(levels);
  }

  private Optional<Seen> look(TableName name) {
    FrozenTable table;
    try {
      table = FrozenTable.of(pace.call(() -> catalogs.load(name)));
    } catch (CancellationException e) {
      throw e;
    } catch (RuntimeException e) {
      note(
          Finding.Kind.SKIPPED,
          name,
          "It cannot be loaded, and until it can, no file of any table is deleted: "
              + Causes.describe(e));
      return Optional.empty();
    }
    boolean enabled = false;
    try {
      enabled = pace.persist(() -> catalogs.policy(name, table, List.of())).get(Keys.ENABLED);
    } catch (RuntimeException e) {
      note(Finding.Kind.SKIPPED, name, Causes.describe(e));
    }
    Obstacles.toRewriting(table).ifPresent(why -> note(Finding.Kind.SKIPPED, name, why));
    Optional<String> gcDisabled = Advice.onGarbage(table);
    gcDisabled.ifPresent(text -> note(Finding.Kind.GC_DISABLED, name, text));
    Advice.onStreaming(table).ifPresent(text -> note(Finding.Kind.STREAMING, name, text));
    Advice.onOtherCompactors(table, clock.instant())
        .ifPresent(text -> note(Finding.Kind.OTHER_COMPACTOR, name, text));
    Optional<TableStatus> status = watched.apply(name);
    status.ifPresent(this::noteWatched);
    boolean readable = status.map(known -> known.health() != null).orElse(true);
    return Optional.of(
        new Seen(
            name,
            TableId.of(catalog, table),
            Footprint.ofTable("table " + name, table),
            BUCKET.matcher(table.location()).replaceFirst("$1"),
            (readable ? 8 : 0)
                + (enabled ? 4 : 0)
                + (gcDisabled.isEmpty() ? 2 : 0)
                + (table.currentSnapshot() != null ? 1 : 0)));
  }

  private void noteWatched(TableStatus status) {
    TableStatus.Loaded loaded = status.loaded();
    if (loaded == null) {
      return;
    }
    if (status.health() == null && status.problem() != null) {
      note(Finding.Kind.SKIPPED, status.name(), status.problem());
    }
    if (!loaded.writersProtected().orElse(true)) {
      note(
          Finding.Kind.UNPROTECTED,
          status.name(),
          (loaded.protectWriters()
                  ? "A commit at " + loaded.commits().lastDirect() + " bypassed Sinter"
                  : Keys.PROTECT_WRITERS.property() + " is false")
              + ", so maintenance can give a writer an ordinary conflict.");
    }
  }

  private void findTwins(List<Seen> tables) {
    tables.stream()
        .collect(groupingBy(Seen::id, Collectors.mapping(Seen::name, Collectors.toList())))
        .values()
        .stream()
        .filter(names -> names.size() > 1)
        .forEach(
            twins -> {
              String problem = Directory.twinProblem(twins);
              twins.forEach(name -> note(Finding.Kind.SKIPPED, name, problem));
            });
  }

  private void findOverlaps(List<Seen> tables, List<Footprint> views) {
    Map<Footprint, String> overlaps =
        Advice.onOverlaps(
            Stream.concat(tables.stream().map(Seen::footprint), views.stream()).toList());
    for (Seen table : tables) {
      Optional.ofNullable(overlaps.get(table.footprint()))
          .ifPresent(text -> note(Finding.Kind.OVERLAP, table.name(), text));
    }
  }

  private List<Footprint> views(List<Namespace> namespaces, List<Check> checks) {
    RESTCatalog client = catalogs.client(catalog);
    try {
      return Parallel.map(
          Parallel.map(namespaces, one -> pace.call(() -> client.listViews(one))).stream()
              .flatMap(List::stream)
              .toList(),
          view -> Footprint.ofView("view " + view, pace.call(() -> client.loadView(view))));
    } catch (RuntimeException e) {
      checks.add(
          Check.warning(
              "listing",
              "Cannot load all views, and until Sinter can, it deletes no file: "
                  + Causes.describe(e)));
      return List.of();
    }
  }

  /** One table of each bucket. */
  private List<Check> probe(List<Seen> tables) {
    Map<String, Seen> samples = new TreeMap<>();
    tables.forEach(
        table ->
            samples.merge(
                table.bucket(),
                table,
                (one, other) -> other.fitness() > one.fitness() ? other : one));
    if (samples.isEmpty()) {
      return unprobed("There is no table to test storage with.");
    }
    List<Check> checks = new ArrayList<>();
    for (Seen sample : samples.values().stream().limit(MAX_PROBES).toList()) {
      try {
        Table table = pace.call(() -> catalogs.load(sample.name()));
        StorageProbe probe = new StorageProbe(sample.name(), FrozenTable.of(table), clocks);
        try {
          checks.add(probe.read());
          checks.add(probe.write());
        } finally {
          // Iceberg closes a table's FileIO once the table is collected.
          Reference.reachabilityFence(table);
        }
      } catch (RuntimeException e) {
        checks.add(
            Check.failed(
                StorageProbe.READ, "Cannot load " + sample.name() + ": " + Causes.describe(e)));
      }
    }
    if (samples.size() > MAX_PROBES) {
      checks.addAll(
          unprobed(
              "Only %d of %d buckets were tested. Name a namespace to test its buckets."
                  .formatted(MAX_PROBES, samples.size())));
    }
    return checks;
  }

  private static List<Check> unprobed(String reason) {
    return List.of(
        Check.skipped(StorageProbe.READ, reason), Check.skipped(StorageProbe.WRITE, reason));
  }

  private void note(Finding.Kind kind, TableName table, String message) {
    findings.add(Finding.of(kind, table, message));
  }
}
