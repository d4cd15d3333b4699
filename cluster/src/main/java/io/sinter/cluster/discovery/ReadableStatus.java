package io.sinter.cluster.discovery;

import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.readable.ReadableView;
import java.time.Duration;
import java.time.Instant;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * A table's readable view, as its metadata last showed it.
 *
 * @param snapshotId null if the table has no view yet, or none any more
 * @param behindSince when main got its oldest commit that the view lacks; null if there is none
 */
public record ReadableStatus(
    boolean enabled,
    Duration maxLag,
    @Nullable Long snapshotId,
    @Nullable Long sourceSnapshotId,
    @Nullable Instant behindSince) {
  /** Null if the table neither wants a view nor has anything left of one. */
  static @Nullable ReadableStatus of(
      TableMetadata table, Policy policy, @Nullable ReadableStatus known, Instant now) {
    boolean enabled = policy.get(PolicyKeys.READABLE);
    Duration maxLag = policy.get(PolicyKeys.READABLE_MAX_LAG);
    ReadableView view = ReadableView.of(table).orElse(null);
    if (view != null) {
      return new ReadableStatus(
          enabled, maxLag, view.snapshot().snapshotId(), view.sourceId(), view.behindSince());
    } else if (!enabled && ReadableView.copiesReplacedBefore(table, now).isEmpty()) {
      return null;
    }
    Instant wantedSince = known == null ? now : requireNonNullElse(known.behindSince(), now);
    return new ReadableStatus(
        enabled,
        maxLag,
        null,
        null,
        enabled && table.currentSnapshot() != null ? wantedSince : null);
  }

  /** False while only its old snapshots are left to expire. */
  public boolean isInUse() {
    return enabled || snapshotId != null;
  }

  public double maxLagSeconds() {
    return maxLag.toMillis() / 1000.0;
  }

  public double lagSeconds(Instant now) {
    return ReadableView.lag(behindSince, now).toMillis() / 1000.0;
  }
}
