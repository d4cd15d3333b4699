package io.sinter.engine.internal.policy;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;

/** A reader's position. Expiry retains the history from there on. */
public sealed interface HoldPoint {
  record AtSnapshot(long snapshotId) implements HoldPoint {}

  /** Holds the snapshot that was current at that time. */
  record AtTime(Instant time) implements HoldPoint {}

  static HoldPoint parse(String text) {
    String point = text.strip();
    try {
      return point.matches("-?\\d+")
          ? new AtSnapshot(Long.parseLong(point))
          : new AtTime(OffsetDateTime.parse(point).toInstant());
    } catch (NumberFormatException | DateTimeParseException e) {
      throw Units.unreadable(
          text,
          "a snapshot id or a time",
          "Give a time with its offset, as in 2026-01-31T00:00:00Z.");
    }
  }
}
