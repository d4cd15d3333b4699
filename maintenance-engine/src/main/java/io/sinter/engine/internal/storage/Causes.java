package io.sinter.engine.internal.storage;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.exc.StreamReadException;
import com.fasterxml.jackson.databind.DatabindException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.RESTException;

/** Turns a failure into one line for people. */
public final class Causes {
  private static final int MAX_LENGTH = 2000;
  static final int MAX_DEPTH = 8;
  private static final String SEPARATOR = ": ";
  private static final String UNREADABLE = "Cannot read ";

  /** How Iceberg's client begins a 500, a 503, and a status that it does not expect. */
  private static final Pattern REST_FAILURE =
      Pattern.compile(
          "(?s)(?:(?<fault>Server error: [^:]*)|Service unavailable"
              + "|Unable to process \\(code: (?<status>\\d+), type: [^)]*\\)):(?<body>.*)");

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
      } else if (cause instanceof RESTException) {
        line = line.replace(message, namingTheCatalog(message));
      }
    }
    String text = Redaction.redact(namingFilesOnce(line)).replaceAll("\\s+", " ");
    return text.length() > MAX_LENGTH ? text.substring(0, MAX_LENGTH) + "..." : text;
  }

  /** Iceberg's client does not say who failed, and quotes the whole error page of a gateway. */
  private static String namingTheCatalog(String message) {
    Matcher failure = REST_FAILURE.matcher(message);
    if (!failure.matches()) {
      return message;
    }
    String status =
        requireNonNullElse(failure.group("status"), failure.group("fault") != null ? "500" : "503");
    String body = failure.group("body").strip();
    boolean saysNothing = body.isEmpty() || body.equals("null") || body.startsWith("<");
    return "The catalog answered " + status + (saysNothing ? "." : SEPARATOR + body);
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
