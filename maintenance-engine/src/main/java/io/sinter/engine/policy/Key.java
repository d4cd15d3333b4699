package io.sinter.engine.policy;

import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One policy setting.
 *
 * @param name the name, without {@code sinter.}
 * @param fallback the default, as a user would write it; null if it is derived or there is none
 */
public record Key<T>(
    String name, Class<T> type, Function<String, T> parser, @Nullable String fallback) {
  public static final String PREFIX = "sinter.";

  public static Key<Boolean> flag(String name, boolean fallback) {
    return new Key<>(name, Boolean.class, Values::bool, String.valueOf(fallback));
  }

  public static Key<Duration> duration(String name, @Nullable String fallback) {
    return new Key<>(name, Duration.class, Values::duration, fallback);
  }

  public static Key<Integer> count(String name, @Nullable String fallback) {
    return new Key<>(name, Integer.class, Values::count, fallback);
  }

  /** The name as a table or namespace property. */
  public String property() {
    return PREFIX + name;
  }
}
