package io.sinter.engine.policy;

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

  /** The name as a table or namespace property. */
  public String property() {
    return PREFIX + name;
  }
}
