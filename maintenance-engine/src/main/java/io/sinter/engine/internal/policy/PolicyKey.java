package io.sinter.engine.internal.policy;

import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One policy setting.
 *
 * @param name the name, without {@code sinter.}
 * @param fallback the default, as a user would write it; null if it is derived or there is none
 */
public record PolicyKey<T>(
    String name, Class<T> type, Function<String, T> parser, @Nullable String fallback) {
  public static final String PREFIX = "sinter.";

  public static PolicyKey<Boolean> flag(String name, boolean fallback) {
    return new PolicyKey<>(name, Boolean.class, Units::parseBoolean, String.valueOf(fallback));
  }

  public static PolicyKey<Duration> duration(String name, @Nullable String fallback) {
    return new PolicyKey<>(name, Duration.class, Units::parseDuration, fallback);
  }

  public static PolicyKey<Integer> count(String name, @Nullable String fallback) {
    return new PolicyKey<>(name, Integer.class, Units::parseCount, fallback);
  }

  /** The name as a table or namespace property. */
  public String property() {
    return PREFIX + name;
  }
}
