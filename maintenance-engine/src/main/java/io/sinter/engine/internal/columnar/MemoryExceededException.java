package io.sinter.engine.internal.columnar;

/** It refuses no file: the file may be sound, and more memory all that it needs. */
final class MemoryExceededException extends RuntimeException {
  MemoryExceededException(long bytes) {
    super(
        "a page, row or footer claims "
            + bytes
            + " bytes, more than the memory budget. Raise rewrite-memory");
  }
}
