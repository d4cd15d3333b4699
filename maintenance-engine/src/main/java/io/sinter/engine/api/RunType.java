package io.sinter.engine.api;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The name of a maintenance job. Each name has one instance, so {@code ==} compares them. */
public final class RunType {
  private static final Map<String, RunType> BY_NAME = new ConcurrentHashMap<>();

  public static final RunType LITE = named("lite");
  public static final RunType MEDIUM = named("medium");
  public static final RunType FULL = named("full");
  public static final RunType RETENTION = named("retention");
  public static final RunType MANIFESTS = named("manifests");
  public static final RunType STATISTICS = named("statistics");
  public static final RunType EXPIRE = named("expire");
  public static final RunType ORPHANS = named("orphans");
  public static final RunType ERASE = named("erase");

  private final String name;

  private RunType(String name) {
    this.name = name;
  }

  /** The type with this name, whether or not this process has such a job. */
  @JsonCreator
  public static RunType named(String name) {
    return BY_NAME.computeIfAbsent(name.toLowerCase(Locale.ROOT), RunType::new);
  }

  /** Whether this is Lite, Medium or Full. Each of them does all the work of the one before. */
  public boolean isCompaction() {
    return this == LITE || this == MEDIUM || this == FULL;
  }

  @JsonValue
  @Override
  public String toString() {
    return name;
  }
}
