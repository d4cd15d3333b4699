package io.sinter.engine.columnar;

/** It refuses no file: the file may be sound, and more memory all that it needs. */
final class OverBudgetException extends RuntimeException {
  OverBudgetException(long bytes) {
    super(
        "a page, row or footer claims "
            + bytes
            + " bytes, more than the memory budget. Raise rewrite-memory");
  }
}
