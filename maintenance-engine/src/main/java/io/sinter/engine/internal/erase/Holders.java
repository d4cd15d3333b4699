package io.sinter.engine.internal.erase;

import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.api.ErasureReport;
import io.sinter.engine.api.ErasureReport.Holder;
import io.sinter.engine.api.ErasureReport.Kind;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.policy.Units;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/** Collects an erasure's report. A holder is blocked by an obstacle that its kind already has. */
final class Holders {
  static final String BY_DEADLINE = " An erasure with erase.within removes them.";

  private final Map<Kind, String> obstacles;
  private final Optional<ErasureDeadline> deadline;
  private final Instant now;
  private final List<Holder> found = new ArrayList<>();

  Holders(JobContext context, Map<Kind, String> obstacles) {
    this.obstacles = new HashMap<>(obstacles);
    this.deadline = ErasureDeadline.of(context.request().policy());
    this.now = context.now();
  }

  void block(Kind kind, String why) {
    obstacles.put(kind, why);
  }

  void blockIfNotYet(Kind kind, String why) {
    obstacles.putIfAbsent(kind, why);
  }

  void add(Holder holder) {
    found.add(holder);
  }

  void add(Kind kind, long count, long bytes, @Nullable Instant since, String detail) {
    if (count > 0) {
      String obstacle = obstacles.get(kind);
      add(
          new Holder(
              kind,
              null,
              count,
              bytes,
              since,
              obstacle != null,
              requireNonNullElse(obstacle, detail)));
    }
  }

  void addFiles(Kind kind, List<SizedFile> files, @Nullable Instant since, String detail) {
    add(kind, files.size(), Units.totalBytes(files), since, detail);
  }

  boolean isLate(Instant since) {
    return deadline.filter(limit -> limit.isLate(since, now)).isPresent();
  }

  ErasureReport report(@Nullable Snapshot head) {
    found.sort(Comparator.comparing(Holder::kind));
    return new ErasureReport(now, head == null ? null : head.snapshotId(), found);
  }
}
