package io.sinter.cluster.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.catalog.TableOrNamespace;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.plan.PlannedRemovals;
import io.sinter.engine.internal.storage.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * A preview of a cleanup, kept so that a run can confirm it.
 *
 * @param name what the table was called then
 * @param settings the policy keys that were given for the preview
 * @param parts for the plan of a namespace, the plans of its tables; it has no removals of its own
 */
public record SavedPlan(
    TableName name,
    TableId table,
    RunType type,
    Map<String, String> settings,
    Instant createdAt,
    PlannedRemovals removals,
    List<Part> parts) {
  /** How long a plan can be confirmed. */
  public static final Duration LIFE = Duration.ofHours(24);

  private static final String ALL_TABLES = "*";

  /** The plan of one table of a namespace. */
  public record Part(TableName table, String plan) {}

  public SavedPlan {
    // A stored one may lack the field.
    parts = requireNonNullElse(parts, List.of());
  }

  public SavedPlan(
      TableName name,
      TableId table,
      RunType type,
      Map<String, String> settings,
      Instant createdAt,
      PlannedRemovals removals) {
    this(name, table, type, settings, createdAt, removals, List.of());
  }

  public static SavedPlan ofNamespace(
      TableOrNamespace place,
      RunType type,
      Map<String, String> settings,
      Instant createdAt,
      List<Part> parts) {
    return new SavedPlan(
        new TableName(place.catalog(), place.namespace(), ALL_TABLES),
        idOf(place),
        type,
        settings,
        createdAt,
        PlannedRemovals.NONE,
        parts);
  }

  /** What stands in for a table's identity in the plan of a namespace. */
  public static TableId idOf(TableOrNamespace namespace) {
    return new TableId(namespace.catalog(), Json.write(namespace.namespace()));
  }

  /** The table or the namespace that it was made for. */
  public TableOrNamespace place() {
    return new TableOrNamespace(
        name.catalog(), name.namespace(), parts.isEmpty() ? name.name() : null);
  }

  /** An id is a digest of the plan's JSON, so it also shows that the plan is unchanged. */
  static String idOf(String json) {
    return UUID.nameUUIDFromBytes(json.getBytes(UTF_8)).toString();
  }
}
