package io.sinter.cluster.store;

import io.sinter.cluster.catalog.TableId;
import io.sinter.engine.api.Totals;
import io.sinter.engine.internal.health.TableHealth;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** The health of tables over time. The older it is, the fewer samples are kept. */
public record HealthSampleStore(Sql sql) {
  /** It holds until the table's next sample. */
  public record Sample(Instant time, int score, long dataFiles, long deleteFiles, long totalBytes) {
    public static Sample of(Instant time, TableHealth health) {
      Totals files = health.counts().files();
      return new Sample(
          time, health.score().score(), files.dataFiles(), files.deleteFiles(), files.bytes());
    }
  }

  /** From this age on, a table keeps the last sample of each span. */
  private record Resolution(Duration age, Duration span) {}

  private static final List<Resolution> STEPS =
      List.of(
          new Resolution(Duration.ofHours(1), Duration.ofMinutes(10)),
          new Resolution(Duration.ofDays(1), Duration.ofHours(1)),
          new Resolution(Duration.ofDays(7), Duration.ofDays(1)));

  public void add(Map<TableId, Sample> samples) {
    if (samples.isEmpty()) {
      return;
    }
    sql.useTransaction(
        tx ->
            tx.batch(
                "INSERT INTO health_samples VALUES (?, ?, ?, ?, ?, ?, ?, 0) ON CONFLICT DO NOTHING",
                samples.entrySet(),
                entry -> values(entry.getKey(), entry.getValue())));
  }

  private static List<?> values(TableId table, Sample sample) {
    return List.of(
        table.catalog(),
        table.uuid(),
        sample.time().toEpochMilli(),
        sample.score(),
        sample.dataFiles(),
        sample.deleteFiles(),
        sample.totalBytes());
  }

  /** The oldest first. */
  public List<Sample> since(TableId table, Instant start) {
    return sql.list(
        row ->
            new Sample(
                Instant.ofEpochMilli(row.getLong("sampled_at")),
                row.getInt("score"),
                row.getLong("data_files"),
                row.getLong("delete_files"),
                row.getLong("total_bytes")),
        "SELECT * FROM health_samples WHERE catalog = ? AND table_uuid = ? AND sampled_at >= ? ORDER BY sampled_at",
        table.catalog(),
        table.uuid(),
        start.toEpochMilli());
  }

  /** Thins the samples out, and forgets those from before {@code start}. */
  public void trim(Instant now, Instant start) {
    for (int done = 0; done < STEPS.size(); done++) {
      downsample(done, now);
    }
    sql.execute(
        "DELETE FROM health_samples WHERE thinned IN (0, 1, 2, 3) AND sampled_at < ?",
        start.toEpochMilli());
  }

  /** Takes the samples that have come through this many steps through the next. */
  private void downsample(int done, Instant now) {
    long span = STEPS.get(done).span().toMillis();
    long before = now.minus(STEPS.get(done).age()).toEpochMilli();
    sql.useTransaction(
        tx -> {
          tx.execute(
              """
              DELETE FROM health_samples WHERE thinned = ? AND sampled_at < ? AND EXISTS (
                SELECT 1 FROM health_samples AS later
                WHERE later.catalog = health_samples.catalog AND later.table_uuid = health_samples.table_uuid
                  AND later.sampled_at > health_samples.sampled_at
                  AND later.sampled_at < (health_samples.sampled_at / ? + 1) * ?)
              """,
              done,
              before,
              span,
              span);
          tx.execute(
              "UPDATE health_samples SET thinned = thinned + 1 WHERE thinned = ? AND sampled_at < ?",
              done,
              before);
        });
  }
}
