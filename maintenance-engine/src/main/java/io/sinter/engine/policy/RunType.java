package io.sinter.engine.policy;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Arrays;
import java.util.Locale;

/**
 * The kinds of maintenance. Among the compactions, a later one does all that an earlier one does.
 */
public enum RunType {
  LITE,
  MEDIUM,
  FULL,
  RETENTION,
  MANIFESTS,
  EXPIRE,
  ORPHANS;

  public boolean isCompaction() {
    return this == LITE || this == MEDIUM || this == FULL;
  }

  @JsonCreator
  public static RunType parse(String text) {
    return Arrays.stream(values())
        .filter(type -> type.toString().equals(Values.normal(text)))
        .findAny()
        .orElseThrow(
            () ->
                Values.unreadable(
                    text, "a run type", "Use one of " + Arrays.toString(values()) + "."));
  }

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
