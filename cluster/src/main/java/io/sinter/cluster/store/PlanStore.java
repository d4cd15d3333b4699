package io.sinter.cluster.store;

import io.sinter.engine.internal.storage.Json;
import java.time.Clock;
import java.util.Optional;

/**
 * The plans that previews gave. Anyone who may read can add one, so each addition pushes out the
 * oldest beyond the limits. The plan of a run that has not ended always stays.
 */
public record PlanStore(Sql sql, Clock clock, Limits limits) {
  /** A million files take 11 MB. */
  record Limits(int plansOfATable, long bytesOfATable, int plans, long bytes) {
    static final Limits DEFAULT = new Limits(100, 64L << 20, 10_000, 256L << 20);
  }

  private static final String UNUSED =
      "id NOT IN (SELECT plan FROM runs WHERE active_table IS NOT NULL AND plan IS NOT NULL)";

  /** Gives the plan's id. */
  public String save(SavedPlan plan) {
    String json = Json.write(plan);
    String id = SavedPlan.idOf(json);
    insert(id, plan, json);
    return id;
  }

  /** Takes over a plan from the time before there was a store, if the folder has it. */
  public void importFrom(String id, PlanFolder folder) {
    folder.read(id).ifPresent(json -> insert(id, Json.read(json, SavedPlan.class), json));
  }

  /** It may be past its life, which counts only when a run is started. */
  public Optional<SavedPlan> find(String id) {
    return sql.document(SavedPlan.class, "SELECT plan FROM plans WHERE id = ?", id);
  }

  /** Forgets the plans that are past their life. */
  public void trim() {
    sql.execute(
        "DELETE FROM plans WHERE created_at < ? AND " + UNUSED,
        clock.instant().minus(SavedPlan.LIFE).toEpochMilli());
  }

  private void insert(String id, SavedPlan plan, String json) {
    trim();
    sql.execute(
        "INSERT INTO plans VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        id,
        plan.table().catalog(),
        plan.table().uuid(),
        plan.createdAt().toEpochMilli(),
        json.length(),
        json);
    // First within each table, so that previews of one do not push out those of the others.
    evict(id, "PARTITION BY catalog, table_uuid", limits.plansOfATable(), limits.bytesOfATable());
    evict(id, "", limits.plans(), limits.bytes());
  }

  private void evict(String newest, String partition, int plans, long bytes) {
    sql.execute(
        """
        DELETE FROM plans WHERE id <> ? AND %s AND id IN (
          SELECT id FROM (
            SELECT id, COUNT(*) OVER newer AS place, SUM(bytes) OVER newer AS total FROM plans
            WINDOW newer AS (%s ORDER BY created_at DESC, id)) ranked
          WHERE place > ? OR total > ?)
        """
            .formatted(UNUSED, partition),
        newest,
        plans,
        bytes);
  }
}
