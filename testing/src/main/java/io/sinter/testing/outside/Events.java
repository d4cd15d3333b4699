package io.sinter.testing.outside;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/**
 * The streams that the engines write. Event n follows from n alone, so a restored job replays it,
 * and a table's rows follow from the number of events that it has taken.
 */
public enum Events {
  /** Each event has a key of its own. */
  APPENDS,
  /** A few keys, each twice in a row, so that a writer also deletes from its own new files. */
  UPSERTS;

  public static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "n", Types.LongType.get()),
          optional(3, "day", Types.DateType.get()));

  private static final int KEYS = 53;

  /** A row of {@link #SCHEMA}. */
  public record Event(long id, long n) {
    /** Whether row retention on {@code day} removes it. */
    public boolean isOld() {
      return id % 10 == 3;
    }

    public LocalDate day() {
      return LocalDate.of(isOld() ? 2000 : 2200, 1, 1);
    }

    public String json() {
      return "{\"id\":%d,\"n\":%d,\"day\":\"%s\"}".formatted(id, n, day());
    }
  }

  public Event event(long n) {
    return new Event(this == APPENDS ? n : n / 2 % KEYS, n);
  }

  /** The events from {@code from} up to and without {@code to}. */
  public List<String> json(long from, long to) {
    return LongStream.range(from, to).mapToObj(n -> event(n).json()).toList();
  }

  /** The rows after the first {@code count} events, by key. */
  public List<Event> rowsAfter(long count) {
    Map<Long, Event> rows = new TreeMap<>();
    LongStream.range(0, count).mapToObj(this::event).forEach(each -> rows.put(each.id(), each));
    return List.copyOf(rows.values());
  }
}
