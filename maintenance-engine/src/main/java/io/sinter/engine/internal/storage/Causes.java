package io.sinter.engine.internal.storage;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.exc.StreamReadException;
import com.fasterxml.jackson.databind.DatabindException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.NotFoundException;

/** Turns a failure into one line for people. */
public final class Causes {
  private static final int MAX_LENGTH = 2000;
  static final int MAX_DEPTH = 8;
  private static final String SEPARATOR = ": ";
  private static final String UNREADABLE = "Cannot read ";

  private Causes() {}

  /** Whether storage has said that a file does not exist, which a denial or a fault never does. */
  public static boolean isNotFound(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .limit(MAX_DEPTH)
        .anyMatch(NotFoundException.class::isInstance);
  }

  /** The messages of a failure and its causes, each said once and with no secret. */
  public static String describe(Throwable failure) {
    String line = "";
    Throwable cause = failure;
    for (int depth = 0; cause != null && depth < MAX_DEPTH; depth++, cause = cause.getCause()) {
      String message =
          requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName()).strip();
      boolean onlyWraps = cause.getCause() != null && message.equals(cause.getCause().toString());
      if (!onlyWraps && !line.contains(message)) {
        line += (line.isEmpty() ? "" : SEPARATOR) + message;
      }
      // A parser speaks of its own tokens and classes, and a wrapper may have quoted it.
      if (cause instanceof StreamReadException) {
        line = line.replace(message, "it is not valid JSON");
      } else if (cause instanceof DatabindException) {
        line = line.replace(message, "its JSON is not of the expected form");
      }
    }
    String text = Redaction.redact(namingFilesOnce(line)).replaceAll("\\s+", " ");
    return text.length() > MAX_LENGTH ? text.substring(0, MAX_LENGTH) + "..." : text;
  }

  /** Each layer that reads a file names it, and so may the file system. */
  private static String namingFilesOnce(String line) {
    List<String> parts = new ArrayList<>();
    for (String part : line.split(SEPARATOR, -1)) {
      if (!parts.contains(part.startsWith(UNREADABLE) ? part : UNREADABLE + part)) {
        parts.add(part);
      }
    }
    return String.join(SEPARATOR, parts);
  }
}
