package io.sinter.engine.policy;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * The policy keys that jobs share, and the index of all keys. docs/configuration.md says what they
 * mean.
 */
public final class Keys {
  private static final List<Key<?>> SHARED = new ArrayList<>();

  public static final Key<Boolean> ENABLED = shared(Key.flag("enabled", false));
  public static final Key<Long> TARGET_FILE_SIZE =
      shared(new Key<>("target-file-size", Long.class, Keys::fileSize, null));
  public static final Key<Long> SMALL_FILE_SIZE =
      shared(new Key<>("small-file-size", Long.class, Keys::fileSize, null));
  public static final Key<Integer> MAX_INPUT_FILES = shared(Key.count("max-input-files", null));
  public static final Key<Arrangement> LAYOUT =
      shared(new Key<>("layout", Arrangement.class, Arrangement::parse, "sort"));
  public static final Key<ZoneId> TIME_ZONE =
      shared(new Key<>("time-zone", ZoneId.class, Keys::zone, "UTC"));
  public static final Key<Budget> TABLE_BUDGET =
      shared(new Key<>("budget.table", Budget.class, Budget::parse, null));
  public static final Key<Budget> CATALOG_BUDGET =
      shared(new Key<>("budget.catalog", Budget.class, Budget::parse, null));
  public static final Key<Boolean> LITE_ON_COMMIT = shared(Key.flag("lite.on-commit", true));
  public static final Key<Duration> LITE_MIN_INTERVAL =
      shared(Key.duration("lite.min-interval", "5m"));
  public static final Key<Boolean> FORCE_REPARTITION =
      shared(Key.flag("full.force-repartition", false));
  public static final Key<Duration> MAX_HOLD = shared(Key.duration("publish.max-hold", "2s"));
  public static final Key<Duration> MAX_WAIT = shared(Key.duration("publish.max-wait", "10m"));
  public static final Key<Duration> ROW_MAP_AGE =
      shared(Key.duration("publish.row-map-age", "24h"));
  public static final Key<Boolean> PROTECT_WRITERS =
      shared(Key.flag("publish.protect-writers", true));

  public static final Key<Duration> DELETE_DELAY = shared(Key.duration("delete-delay", "1h"));

  // These belong to expiry, and are here because they also say which history a table keeps.
  public static final Key<Duration> EXPIRE_OLDER_THAN = Key.duration("expire.older-than", null);
  public static final Key<Integer> EXPIRE_RETAIN_LAST = Key.count("expire.retain-last", null);
  public static final Key<Duration> MARKER_LIMIT = Key.duration("expire.marker-limit", "30d");

  /** Starts the keys of readers' holds, which end in a name of the user's choice. */
  static final String HOLD = "hold.";

  private static final Function<String, HoldPoint> HOLD_PARSER = HoldPoint::parse;

  /** Loaded on first use, since the jobs' own declarations use {@link Keys}. */
  private static final class Registered {
    static final Map<String, Key<?>> BY_NAME = new LinkedHashMap<>();

    static {
      List<Key<?>> keys = new ArrayList<>(SHARED);
      for (RunType type : JobRegistry.types()) {
        JobDescriptor job = JobRegistry.describe(type);
        keys.addAll(job.keys());
        if (!type.isCompaction()) {
          keys.add(Key.flag(type + ".enabled", job.enabledByDefault()));
        }
        keys.add(new Key<>(type + ".schedule", Schedule.class, Schedule::parse, job.schedule()));
      }
      for (Key<?> key : keys) {
        if (BY_NAME.put(key.name(), key) != null) {
          throw new IllegalStateException("Two policy keys are named " + key.name() + ".");
        }
      }
    }
  }

  private Keys() {}

  public static List<Key<?>> all() {
    return List.copyOf(Registered.BY_NAME.values());
  }

  public static Optional<Key<?>> named(String name) {
    if (name.startsWith(HOLD) && name.length() > HOLD.length()) {
      return Optional.of(new Key<>(name, HoldPoint.class, HOLD_PARSER, null));
    }
    return Optional.ofNullable(Registered.BY_NAME.get(name));
  }

  /** The switch that lets a type run unasked, on a table that is enabled. */
  public static Key<Boolean> enabled(RunType type) {
    return type.isCompaction() ? ENABLED : typed(type + ".enabled");
  }

  public static Key<Schedule> schedule(RunType type) {
    return typed(type + ".schedule");
  }

  public static Key<Integer> minFiles(RunType type) {
    return typed(type + ".min-files");
  }

  public static Key<Duration> minAge(RunType type) {
    return typed(type + ".min-age");
  }

  /** When a compaction may be at work. */
  public static Key<TimeWindows> window(RunType type) {
    return typed(type + ".window");
  }

  private static <T> Key<T> shared(Key<T> key) {
    SHARED.add(key);
    return key;
  }

  @SuppressWarnings("unchecked") // The callers name keys that were made with that type.
  private static <T> Key<T> typed(String name) {
    return (Key<T>) named(name).orElseThrow();
  }

  static long fileSize(String text) {
    long bytes = Values.size(text);
    // A bare "128" is nearly always meant as megabytes, and would give a file for each row.
    if (bytes < 1024 || bytes > 1L << 40) {
      throw Values.unreadable(text, "a file size from 1KB to 1TB", "Give a unit, as in 128MB.");
    }
    return bytes;
  }

  private static ZoneId zone(String text) {
    String name =
        ZoneId.getAvailableZoneIds().stream()
            .filter(text.strip()::equalsIgnoreCase)
            .findAny()
            .orElse(text.strip());
    try {
      return ZoneId.of(name);
    } catch (DateTimeException e) {
      throw Values.unreadable(text, "a time zone", "Use a name such as UTC or Europe/Berlin.");
    }
  }
}
