package io.sinter.engine.internal.protect;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * The row-level writers that a table has had lately, which decide when a rewrite may be published.
 *
 * @param recent the one that committed last comes last
 * @param streak how many row-level commits in a row that one has made
 */
public record WriterActivity(List<Writer> recent, int streak) {
  public static final WriterActivity NONE = new WriterActivity(List.of(), 0);

  private static final Duration QUIET = Duration.ofSeconds(30);
  private static final int QUIET_GAPS = 3;
  private static final int KEPT = 8;

  /** {@code gaps} are the times between its last few commits. */
  public record Writer(String id, Instant lastCommit, List<Duration> gaps) {
    Instant quietAt() {
      Duration longest = gaps.stream().max(Comparator.naturalOrder()).orElse(Duration.ZERO);
      return lastCommit.plus(Collections.max(List.of(QUIET, longest.multipliedBy(QUIET_GAPS))));
    }
  }

  /** A gap above {@code maxWait} is a quiet spell, which says nothing of the writer's pace. */
  public WriterActivity withCommit(String id, Instant now, Duration maxWait) {
    List<Duration> gaps = new ArrayList<>();
    List<Writer> writers = new ArrayList<>();
    for (Writer writer : recent) {
      Duration gap = Duration.between(writer.lastCommit(), now);
      if (!writer.id().equals(id)) {
        writers.add(writer);
      } else if (gap.compareTo(maxWait) <= 0) {
        gaps.addAll(writer.gaps());
        gaps.add(gap);
      }
    }
    writers.add(new Writer(id, now, last(gaps)));
    return new WriterActivity(last(writers), isLast(id) ? Math.min(streak + 1, KEPT) : 1);
  }

  /** When the last of them will have been quiet for long enough to be disturbed. */
  public Instant quietAt() {
    return recent.stream().map(Writer::quietAt).max(Comparator.naturalOrder()).orElse(Instant.MIN);
  }

  /**
   * Whether a rewrite should piggyback on the commit that was noted last. That breaks any other
   * writer's statement in progress, so it must be the only one at work, or have taken over.
   */
  public boolean allowsPiggyback(Instant now) {
    return streak > 1
        || recent.stream().filter(writer -> writer.quietAt().isAfter(now)).count() == 1;
  }

  private boolean isLast(String id) {
    return !recent.isEmpty() && recent.get(recent.size() - 1).id().equals(id);
  }

  private static <T> List<T> last(List<T> items) {
    return List.copyOf(items.subList(Math.max(0, items.size() - KEPT), items.size()));
  }
}
