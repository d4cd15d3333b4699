package io.sinter.engine.internal.policy;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A five-field cron expression, or "never". */
public final class CronSchedule {
  private static final CronParser PARSER =
      new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));

  private final String text;
  private final @Nullable ExecutionTime times;

  private CronSchedule(String text, @Nullable ExecutionTime times) {
    this.text = text;
    this.times = times;
  }

  public static CronSchedule parse(String text) {
    String normal = Units.normalize(text).replaceAll("\\s+", " ");
    if (normal.equals("never")) {
      return new CronSchedule(normal, null);
    }
    CronSchedule schedule;
    try {
      schedule = new CronSchedule(normal, ExecutionTime.forCron(PARSER.parse(normal).validate()));
    } catch (RuntimeException e) {
      throw Units.unreadable(text, "a cron expression", "Use five fields, or \"never\".");
    }
    if (schedule.nextAfter(Instant.EPOCH, ZoneOffset.UTC).isEmpty()) {
      throw Units.unreadable(
          text, "a schedule that matches any date", "Correct it, or use \"never\".");
    }
    return schedule;
  }

  public Optional<Instant> nextAfter(Instant time, ZoneId zone) {
    return times == null
        ? Optional.empty()
        : times
            .nextExecution(time.truncatedTo(ChronoUnit.SECONDS).atZone(zone))
            .map(ZonedDateTime::toInstant);
  }

  @Override
  public String toString() {
    return text;
  }
}
