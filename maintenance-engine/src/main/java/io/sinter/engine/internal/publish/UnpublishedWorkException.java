package io.sinter.engine.internal.publish;

/** A commit is not sent, because write-audit-publish work could not be published after it. */
public final class UnpublishedWorkException extends RuntimeException {
  public UnpublishedWorkException(String reason) {
    super(reason, null, false, false);
  }
}
