package io.sinter.cluster.service;

import static java.util.stream.Collectors.joining;

import io.sinter.engine.internal.storage.Causes;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/** Input that cannot be used, with what is wrong in each of its fields. */
public final class InvalidFieldsException extends IllegalArgumentException {
  private final transient Map<String, String> fields;

  public InvalidFieldsException(Map<String, String> fields) {
    super(
        fields.entrySet().stream()
            .map(field -> "Cannot use " + field.getKey() + ": " + field.getValue())
            .collect(joining(" ")));
    this.fields = new LinkedHashMap<>(fields);
  }

  /** Reads one field. */
  public static <T> T read(String field, String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw new InvalidFieldsException(Map.of(field, Causes.describe(e)));
    }
  }

  public Map<String, String> fields() {
    return fields;
  }
}
