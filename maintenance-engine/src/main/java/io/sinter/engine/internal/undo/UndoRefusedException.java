package io.sinter.engine.internal.undo;

/** The run cannot be undone exactly on this version of the table. The message says why. */
final class UndoRefusedException extends RuntimeException {
  UndoRefusedException(String reason) {
    super(reason, null, false, false);
  }
}
