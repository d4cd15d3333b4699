package io.sinter.engine.internal.protect;

/** A commit cannot safely be applied to the table as it is now. The message says why. */
final class CommitConflictException extends Exception {
  CommitConflictException(String reason) {
    super(reason, null, false, false);
  }
}
