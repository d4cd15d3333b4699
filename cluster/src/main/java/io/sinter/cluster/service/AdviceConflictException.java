package io.sinter.cluster.service;

/** The advice that was to be applied is not the table's advice now. */
public final class AdviceConflictException extends RuntimeException {
  AdviceConflictException(String message) {
    super(message);
  }
}
