package io.sinter.engine.internal.columnar;

import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** It refuses no file: the file may be sound, and more memory all that it needs. */
final class MemoryExceededException extends RuntimeException {
  private final long neededBytes;
  private boolean avoidableBySpilling;

  MemoryExceededException(String what, long size, long neededBytes, long budgetBytes) {
    super(
        "%s has %d bytes, and needs about %dMB of memory. Raise rewrite-memory from %dMB to at least %dMB"
            .formatted(
                what,
                size,
                megabytes(neededBytes),
                budgetBytes >> 20,
                megabytes(Math.max(neededBytes / 7 * 8 + 8, budgetBytes + budgetBytes / 8))));
    this.neededBytes = neededBytes;
  }

  /** Finds one among the causes of a failure. */
  static Optional<MemoryExceededException> behind(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .filter(MemoryExceededException.class::isInstance)
        .map(MemoryExceededException.class::cast)
        .findFirst();
  }

  /** Says that many things together are too large, and perhaps none of them alone. */
  MemoryExceededException avoidableBySpilling() {
    avoidableBySpilling = true;
    return this;
  }

  boolean isAvoidableBySpilling() {
    return avoidableBySpilling;
  }

  long neededBytes() {
    return neededBytes;
  }

  private static long megabytes(long bytes) {
    return (bytes >> 20) + 1;
  }
}
