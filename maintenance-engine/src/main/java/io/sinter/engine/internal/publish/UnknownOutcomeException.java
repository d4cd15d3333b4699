package io.sinter.engine.internal.publish;

/** A commit that may or may not land. Its receipt stays open and its files stay where they are. */
public final class UnknownOutcomeException extends RuntimeException {
  UnknownOutcomeException(CommitReceipt receipt, Throwable cause) {
    super(
        "The catalog did not say whether snapshot %d was committed (%s). Its files are kept until the table shows the outcome."
            .formatted(receipt.snapshotId(), cause.getMessage()),
        cause);
  }
}
