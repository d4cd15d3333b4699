package io.sinter.engine.internal.policy;

import io.sinter.engine.api.RunType;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;

/** The jobs that this process can run, in the order of their registration. */
public final class JobRegistry {
  private static final Map<RunType, JobDefinition> JOBS = new LinkedHashMap<>();

  static {
    for (JobDefinition job :
        ServiceLoader.load(JobDefinition.class, JobDefinition.class.getClassLoader())) {
      if (JOBS.put(job.descriptor().type(), job) != null) {
        throw new IllegalStateException("Two jobs are named " + job.descriptor().type() + ".");
      }
    }
  }

  private static final List<RunType> TYPES = List.copyOf(JOBS.keySet());

  public static final Comparator<RunType> ORDER = Comparator.comparingInt(TYPES::indexOf);

  private JobRegistry() {}

  public static List<RunType> types() {
    return TYPES;
  }

  /** Without the jobs that only a person starts. */
  public static List<RunType> scheduledTypes() {
    return TYPES.stream().filter(type -> describe(type).isScheduled()).toList();
  }

  /** Reads a job's name as a user wrote it. */
  public static RunType parse(String text) {
    String name = Units.normalize(text);
    return TYPES.stream()
        .filter(type -> type.toString().equals(name))
        .findAny()
        .orElseThrow(() -> unknown(text));
  }

  /** Throws {@link IllegalArgumentException} if no such job is registered. */
  public static JobDefinition get(RunType type) {
    JobDefinition job = JOBS.get(type);
    if (job == null) {
      throw unknown(type.toString());
    }
    return job;
  }

  public static JobDescriptor describe(RunType type) {
    return get(type).descriptor();
  }

  private static IllegalArgumentException unknown(String name) {
    return Units.unreadable(name, "a run type", "Use one of " + TYPES + ".");
  }
}
