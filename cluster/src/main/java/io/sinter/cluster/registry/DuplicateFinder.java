package io.sinter.cluster.registry;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.catalog.ThrottleRetries;
import io.sinter.cluster.discovery.CatalogProbe;
import io.sinter.cluster.discovery.TableStatus;
import io.sinter.cluster.discovery.TableStatusCache;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.storage.FrozenTable;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.rest.RESTCatalog;
import org.jspecify.annotations.Nullable;

/**
 * Recognises a served catalog under another address, by its tables' UUIDs. Under two names a table
 * would have two commit locks, and neither would protect its writers.
 */
public record DuplicateFinder(Catalogs catalogs, TableStatusCache statuses, CatalogProbe probe) {
  private static final int MAX_LISTINGS = 20;

  /** How many tables of each of the two catalogs are compared. */
  private static final int SAMPLE = 4;

  private static final Duration PATIENCE = Duration.ofSeconds(5);

  /** Two branches of Nessie have the same tables, and are still committed to separately. */
  private static final String BRANCH = "nessie.commit.ref";

  /** What a name leads to. A registered copy has the UUID, and soon another metadata file. */
  private record Version(String uuid, @Nullable String metadataFile, @Nullable String branch) {}

  private enum Verdict {
    SAME,
    DIFFERENT,
    UNKNOWN
  }

  /**
   * The served catalog that has the very tables of this one. A table that is registered in two
   * catalogs does not make them the same, as long as they differ in another.
   */
  Optional<String> originalOf(String name, RESTCatalog candidate) {
    List<String> others = catalogs.names().stream().filter(other -> !other.equals(name)).toList();
    List<TableIdentifier> sample = others.isEmpty() ? List.of() : sample(candidate, SAMPLE);
    if (sample.isEmpty()) {
      return Optional.empty();
    }
    others.forEach(probe::start);
    return others.stream().filter(other -> hasSameTables(candidate, sample, other)).findFirst();
  }

  /** For each catalog that shares tables with others, a warning about each of those. */
  public Map<String, List<String>> warnings() {
    List<String> served = catalogs.names();
    Map<String, Set<String>> catalogsByUuid =
        statuses.statuses().stream()
            .flatMap(table -> table.id().stream())
            .filter(id -> served.contains(id.catalog()))
            .collect(groupingBy(TableId::uuid, mapping(TableId::catalog, toSet())));
    Map<String, Map<String, Integer>> shared = new HashMap<>();
    for (Set<String> holders : catalogsByUuid.values()) {
      for (String one : holders) {
        holders.stream()
            .filter(other -> !other.equals(one))
            .forEach(
                other ->
                    shared
                        .computeIfAbsent(one, key -> new TreeMap<>())
                        .merge(other, 1, Integer::sum));
      }
    }
    Map<String, List<String>> warnings = new HashMap<>();
    shared.forEach(
        (name, counts) ->
            warnings.put(name, counts.entrySet().stream().map(DuplicateFinder::warning).toList()));
    return warnings;
  }

  private static String warning(Map.Entry<String, Integer> shared) {
    return "It shares %s with catalog %s, by UUID. If the two are the same catalog, remove one, or such tables are maintained twice."
        .formatted(Units.plural(shared.getValue(), "table"), shared.getKey());
  }

  private boolean hasSameTables(RESTCatalog candidate, List<TableIdentifier> sample, String other) {
    List<TableIdentifier> theirs =
        statuses.names().stream()
            .filter(table -> table.catalog().equals(other))
            .map(TableName::identifier)
            .toList();
    List<TableIdentifier> first =
        Stream.concat(sample.stream(), firstNotIn(theirs, sample)).toList();
    if (compareAll(candidate, other, first) != Verdict.SAME) {
      return false;
    }
    // Most tables may be copies, so look further for some that only one of the two has.
    List<TableIdentifier> ours = sample(candidate, Integer.MAX_VALUE);
    List<TableIdentifier> unshared =
        Stream.concat(firstNotIn(ours, theirs), firstNotIn(theirs, ours))
            .filter(table -> !first.contains(table))
            .toList();
    return compareAll(candidate, other, unshared) != Verdict.DIFFERENT;
  }

  private static Stream<TableIdentifier> firstNotIn(
      List<TableIdentifier> tables, List<TableIdentifier> others) {
    return tables.stream().filter(not(Set.copyOf(others)::contains)).limit(SAMPLE);
  }

  private Verdict compareAll(RESTCatalog candidate, String other, List<TableIdentifier> tables) {
    boolean answers = probe.problem(other).isEmpty();
    boolean same = false;
    for (TableIdentifier table : tables) {
      Optional<Verdict> now =
          answers ? ask(() -> compare(candidate, catalogs.client(other), table)) : Optional.empty();
      Verdict verdict =
          now.or(() -> ask(() -> compareWithLastSeen(candidate, TableName.of(other, table))))
              .orElse(Verdict.UNKNOWN);
      if (verdict == Verdict.DIFFERENT) {
        return verdict;
      }
      same |= verdict == Verdict.SAME;
    }
    return same ? Verdict.SAME : Verdict.UNKNOWN;
  }

  /** Empty if a catalog fails, is throttled or is silent. */
  private Optional<Verdict> ask(Supplier<Verdict> comparison) {
    return probe
        .ask(() -> Optional.of(ThrottleRetries.leftToCaller(comparison, retryAfter -> {})))
        .orTimeout(PATIENCE.toNanos(), TimeUnit.NANOSECONDS)
        .exceptionally(failure -> Optional.empty())
        .join();
  }

  private static Verdict compare(RESTCatalog candidate, RESTCatalog served, TableIdentifier table) {
    Optional<Version> ours = load(candidate, table);
    Optional<Version> theirs = load(served, table);
    if (ours.equals(theirs)) {
      return ours.isPresent() ? Verdict.SAME : Verdict.UNKNOWN;
    }
    if (ours.equals(load(candidate, table))) {
      return Verdict.DIFFERENT;
    }
    // A writer has committed between the loads, so only the table's identity can be compared.
    Function<Version, Version> identity =
        version -> new Version(version.uuid(), null, version.branch());
    return ours.map(identity).equals(theirs.map(identity)) ? Verdict.SAME : Verdict.UNKNOWN;
  }

  private Verdict compareWithLastSeen(RESTCatalog candidate, TableName table) {
    Optional<String> seen = statuses.status(table).flatMap(TableStatus::id).map(TableId::uuid);
    if (seen.isEmpty()) {
      return Verdict.UNKNOWN;
    }
    Optional<Version> ours = load(candidate, table.identifier());
    if (!seen.equals(ours.map(Version::uuid))) {
      return Verdict.DIFFERENT;
    }
    // A status does not say on which branch it was seen.
    return ours.map(Version::branch).isPresent() ? Verdict.UNKNOWN : Verdict.SAME;
  }

  private static Optional<Version> load(RESTCatalog client, TableIdentifier table) {
    try {
      TableMetadata metadata = FrozenTable.of(client.loadTable(table)).metadata();
      return Optional.of(
          new Version(
              metadata.uuid(), metadata.metadataFileLocation(), metadata.properties().get(BRANCH)));
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      return Optional.empty();
    }
  }

  /** The first tables, depth first, since tables tend to be in the innermost namespaces. */
  private static List<TableIdentifier> sample(RESTCatalog client, int size) {
    Set<TableIdentifier> tables = new LinkedHashSet<>();
    Deque<Namespace> unseen = new ArrayDeque<>(listed(client::listNamespaces));
    for (int step = 0; step < MAX_LISTINGS && !unseen.isEmpty() && tables.size() < size; step++) {
      Namespace namespace = unseen.pop();
      tables.addAll(listed(() -> client.listTables(namespace)));
      listed(() -> client.listNamespaces(namespace)).stream()
          .filter(child -> child.length() > namespace.length())
          .forEach(unseen::push);
    }
    return tables.stream().limit(size).toList();
  }

  /** A catalog may refuse nested namespaces, or keep some from Sinter. */
  private static <T> List<T> listed(Supplier<List<T>> listing) {
    try {
      return listing.get();
    } catch (RuntimeException e) {
      return List.of();
    }
  }
}
