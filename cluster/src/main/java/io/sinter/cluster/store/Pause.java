package io.sinter.cluster.store;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.sinter.cluster.catalog.CaseVariants;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.storage.Json;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An order to leave some tables alone, which holds until it is lifted.
 *
 * @param jobs the only jobs that it stops, on one table; empty for a pause of all its scope
 */
public record Pause(Scope scope, @Nullable String reason, Instant since, List<RunType> jobs) {
  /** A stored pause may lack the jobs. */
  public Pause {
    jobs = requireNonNullElse(jobs, List.of());
  }

  /**
   * What a pause covers: everything, a catalog, a namespace with those below it, or one table.
   *
   * @param name the table's name when it was paused; the pause follows its UUID
   * @param deletes whether it stops only the deletion of files
   */
  public record Scope(
      @Nullable String catalog,
      List<String> namespace,
      @Nullable String name,
      @Nullable String tableUuid,
      boolean deletes) {
    public static Scope ofTable(TableName name, TableId id, boolean deletes) {
      return new Scope(name.catalog(), name.namespace(), name.name(), id.uuid(), deletes);
    }

    /**
     * A table's pause holds whatever its catalog is called by now. A namespace matches in any
     * letter case, since some catalogs take it so.
     */
    public boolean covers(TableName table, TableId id) {
      return tableUuid != null
          ? tableUuid.equals(id.uuid())
          : (catalog == null || catalog.equals(id.catalog()))
              && CaseVariants.isUnder(table, namespace);
    }

    public boolean isSameAs(Scope other) {
      return tableUuid == null
          ? key().equals(other.key())
          : tableUuid.equals(other.tableUuid) && deletes == other.deletes;
    }

    String key() {
      return Json.write(Arrays.asList(catalog, tableUuid == null ? namespace : tableUuid, deletes));
    }

    /** Such as "Maintenance of namespace sales". */
    public String describe() {
      String path = String.join(".", namespace);
      String tables =
          name != null
              ? "table " + path + "." + name
              : !namespace.isEmpty()
                  ? "namespace " + path
                  : catalog != null ? "catalog " + catalog : "all tables";
      return (deletes ? "Deleting files of " : "Maintenance of ") + tables;
    }
  }

  public boolean stopsRuns(TableName table, TableId id) {
    return !scope.deletes() && stopsDeletes(table, id);
  }

  boolean stopsDeletes(TableName table, TableId id) {
    return jobs.isEmpty() && scope.covers(table, id);
  }

  /** Whether it singles this job out. */
  public boolean stopsJob(TableId id, RunType type) {
    return jobs.contains(type) && id.uuid().equals(scope.tableUuid());
  }

  String key() {
    return jobs.isEmpty() ? scope.key() : scope.key() + jobs;
  }

  public String describe() {
    String only = jobs.stream().map(RunType::toString).collect(joining(", ", " (only ", ")"));
    return scope.describe()
        + (jobs.isEmpty() ? "" : only)
        + " is paused since "
        + since.truncatedTo(ChronoUnit.SECONDS)
        + (reason == null ? "." : ": " + reason);
  }
}
