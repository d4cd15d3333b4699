package io.sinter.engine.protect;

/** A commit cannot safely be applied to the table as it is now. The message says why. */
final class Conflict extends Exception {
  Conflict(String reason) {
    super(reason, null, false, false);
  }
}
