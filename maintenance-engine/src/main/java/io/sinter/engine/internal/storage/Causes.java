package io.sinter.engine.internal.storage;

import static java.util.Objects.requireNonNullElse;

import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.NotFoundException;

/** Turns a failure into one line for people. */
public final class Causes {
  private static final int MAX_LENGTH = 2000;
  static final int MAX_DEPTH = 8;

  private Causes() {}

  /** Whether storage has said that a file does not exist, which a denial or a fault never does. */
  public static boolean isNotFound(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .limit(MAX_DEPTH)
        .anyMatch(NotFoundException.class::isInstance);
  }

  /** The messages of a failure and its causes, each said once and with no secret. */
  public static String describe(Throwable failure) {
    StringBuilder line = new StringBuilder();
    Throwable cause = failure;
    for (int depth = 0; cause != null && depth < MAX_DEPTH; depth++, cause = cause.getCause()) {
      String message =
          requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName()).strip();
      boolean onlyWraps = cause.getCause() != null && message.equals(cause.getCause().toString());
      if (!onlyWraps && line.indexOf(message) < 0) {
        line.append(line.isEmpty() ? "" : ": ").append(message);
      }
    }
    String text = Redaction.redact(line.toString()).replaceAll("\\s+", " ");
    return text.length() > MAX_LENGTH ? text.substring(0, MAX_LENGTH) + "..." : text;
  }
}
