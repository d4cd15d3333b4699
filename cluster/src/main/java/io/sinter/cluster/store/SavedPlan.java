package io.sinter.cluster.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.plan.PlannedRemovals;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;

/**
 * A preview of a cleanup, kept so that a run can confirm it.
 *
 * @param name what the table was called then
 * @param settings the policy keys that were given for the preview
 */
public record SavedPlan(
    TableName name,
    TableId table,
    RunType type,
    Map<String, String> settings,
    Instant createdAt,
    PlannedRemovals removals) {
  /** How long a plan can be confirmed. */
  public static final Duration LIFE = Duration.ofHours(24);

  /** An id is a digest of the plan's JSON, so it also shows that the plan is unchanged. */
  static String idOf(String json) {
    return UUID.nameUUIDFromBytes(json.getBytes(UTF_8)).toString();
  }
}
