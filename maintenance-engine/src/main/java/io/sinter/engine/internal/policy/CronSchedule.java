package io.sinter.engine.internal.policy;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A five-field cron expression, several that are joined by {@code ||}, or "never". */
public final class CronSchedule {
  private final String text;
  private final List<CronExpression> expressions;

  private CronSchedule(String text, List<CronExpression> expressions) {
    this.text = text;
    this.expressions = expressions;
  }

  public static CronSchedule parse(String text) {
    String normal = Units.normalize(text).replaceAll("\\s+", " ");
    if (normal.equals("never")) {
      return new CronSchedule(normal, List.of());
    }
    List<CronExpression> expressions =
        Stream.of(normal.split("\\|\\|"))
            .map(one -> CronExpression.parse(text, List.of(one.strip().split(" "))))
            .toList();
    CronSchedule schedule = new CronSchedule(normal, expressions);
    if (schedule.nextAfter(Instant.EPOCH, ZoneOffset.UTC).isEmpty()) {
      throw Units.unreadable(
          text, "a schedule that matches any date", "Correct it, or use \"never\".");
    }
    return schedule;
  }

  public Optional<Instant> nextAfter(Instant time, ZoneId zone) {
    return expressions.stream()
        .flatMap(one -> one.nextAfter(time, zone).stream())
        .min(Comparator.naturalOrder());
  }

  @Override
  public String toString() {
    return text;
  }
}
