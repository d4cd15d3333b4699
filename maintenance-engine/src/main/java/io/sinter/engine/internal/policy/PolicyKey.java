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
    String name, Class<T> type, Function<String, T> parser, @Nullable String fallback, Kind kind) {
  public static final String PREFIX = "sinter.";

  /** Where a key may be set. */
  public enum Kind {
    /** In any layer. */
    POLICY,
    /** For one run of a job that declares it, so that no client can set it. */
    RUN_ARGUMENT
  }

  public PolicyKey(
      String name, Class<T> type, Function<String, T> parser, @Nullable String fallback) {
    this(name, type, parser, fallback, Kind.POLICY);
  }

  /** An argument of one run. It travels with the run's settings, and no policy can hold it. */
  public static <T> PolicyKey<T> ofRun(
      String name, Class<T> type, Function<String, T> parser, @Nullable String fallback) {
    return new PolicyKey<>(name, type, parser, fallback, Kind.RUN_ARGUMENT);
  }

  public static PolicyKey<Boolean> flag(String name, boolean fallback) {
    return new PolicyKey<>(name, Boolean.class, Units::parseBoolean, String.valueOf(fallback));
  }

  public static PolicyKey<Duration> duration(String name, @Nullable String fallback) {
    return new PolicyKey<>(name, Duration.class, Units::parseDuration, fallback);
  }

  public static PolicyKey<Integer> count(String name, @Nullable String fallback) {
    return new PolicyKey<>(name, Integer.class, Units::parseCount, fallback);
  }

  public boolean isRunArgument() {
    return kind == Kind.RUN_ARGUMENT;
  }

  /** The name as a table or namespace property. */
  public String property() {
    return PREFIX + name;
  }
}
