package io.sinter.cluster.api;

import org.jspecify.annotations.Nullable;

/** The reply of a route that goes through many tables. A client asks until it has the result. */
public interface SweepProgress<R> {
  @Nullable R result();

  long tablesExamined();

  default int httpStatus() {
    return result() == null ? 202 : 200;
  }
}
