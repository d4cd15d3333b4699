package io.sinter.engine.internal.columnar;

import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** It refuses no file: the file may be sound, and more memory all that it needs. */
final class MemoryExceededException extends RuntimeException {
  private final long neededBytes;
  private final long mostBytes;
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
    this.mostBytes = ReadMemory.mostBytes(budgetBytes);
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

  /** What to set aside for reading, where so much was too little. Empty if no more would help. */
  Optional<Long> bytesAfter(long setAside) {
    if (neededBytes > mostBytes || setAside == mostBytes) {
      return Optional.empty();
    }
    // Doubling keeps the attempts few where each value is larger than the last.
    return Optional.of(Math.min(mostBytes, Math.max(neededBytes + neededBytes / 16, 2 * setAside)));
  }

  private static long megabytes(long bytes) {
    return (bytes >> 20) + 1;
  }
}
