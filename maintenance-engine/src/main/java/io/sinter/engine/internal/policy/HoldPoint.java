package io.sinter.engine.internal.policy;

import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;

/** A reader's position. Expiry retains the history from there on. */
public sealed interface HoldPoint {
  record AtSnapshot(long snapshotId) implements HoldPoint {}

  /** Holds the snapshot that was current at that time. */
  record AtTime(Instant time) implements HoldPoint {}

  /** A streaming reader that never falls further behind than this. */
  record Behind(Duration lag) implements HoldPoint {}

  static HoldPoint parse(String text) {
    String point = text.strip();
    try {
      if (point.matches("-?\\d+")) {
        return new AtSnapshot(Long.parseLong(point));
      }
      return point.contains(":")
          ? new AtTime(OffsetDateTime.parse(point).toInstant())
          : new Behind(Units.parseDuration(point));
    } catch (IllegalArgumentException | DateTimeParseException e) {
      throw Units.unreadable(
          text,
          "a snapshot id, a time or a duration",
          "Give a time with its offset, as in 2026-01-31T00:00:00Z, or a duration such as 6h.");
    }
  }
}
