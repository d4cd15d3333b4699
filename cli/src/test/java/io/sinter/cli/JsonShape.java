package io.sinter.cli;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import io.sinter.engine.internal.storage.Json;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The shape of a JSON value. Records, OpenAPI schemas and TypeScript types are all read into it, so
 * that they can be compared.
 *
 * @param kind one of JSON Schema's types, except null
 * @param optional whether the field that holds the value can be absent
 * @param values the strings that it can be; empty if it can be any
 * @param element the shape of an array's items or a map's values, and otherwise null
 */
record JsonShape(
    String kind,
    boolean nullable,
    boolean optional,
    Set<String> values,
    JsonShape element,
    Map<String, JsonShape> fields) {
  /** How closely a description must follow a record. */
  enum Rule {
    /** It has exactly the record's fields. */
    REPLY,
    /** It may also require a field that the service checks for, or leave a flag optional. */
    REQUEST,
    /** Like {@link #REPLY}, but it may leave out the fields that the console does not read. */
    CONSOLE_REPLY,
    /** Like {@link #REQUEST}, but it may leave out the fields that the console does not send. */
    CONSOLE_REQUEST
  }

  static JsonShape scalar(String kind, Set<String> values) {
    return new JsonShape(kind, false, false, values, null, Map.of());
  }

  static JsonShape container(String kind, JsonShape element) {
    return new JsonShape(kind, false, false, Set.of(), element, Map.of());
  }

  static JsonShape object(Map<String, JsonShape> fields) {
    return new JsonShape("object", false, false, Set.of(), null, fields);
  }

  /** The JSON that Jackson writes for a record, with nulls where JSpecify allows them. */
  static JsonShape of(Class<?> record) {
    Map<String, JsonShape> fields = new TreeMap<>();
    for (BeanPropertyDefinition property :
        Json.MAPPER
            .getSerializationConfig()
            .introspect(Json.MAPPER.constructType(record))
            .findProperties()) {
      Method getter = property.getGetter().getAnnotated();
      JsonShape shape = of(getter.getAnnotatedReturnType());
      JsonInclude include =
          requireNonNullElse(getter.getAnnotation(JsonInclude.class), ofClass(record));
      if (getter.isAnnotationPresent(JsonUnwrapped.class)) {
        shape.fields.forEach(
            (name, field) -> fields.put(name, field.asOptional(field.optional || shape.nullable)));
      } else if (include.value() == JsonInclude.Include.ALWAYS) {
        fields.put(property.getName(), shape);
      } else {
        fields.put(
            property.getName(),
            shape.asNullable(false).asOptional(shape.nullable || include.value() != NON_NULL));
      }
    }
    return object(fields);
  }

  JsonShape asNullable(boolean other) {
    return new JsonShape(kind, other, optional, values, element, fields);
  }

  JsonShape asOptional(boolean other) {
    return new JsonShape(kind, nullable, other, values, element, fields);
  }

  /** Each way in which a description differs from this shape, which is that of a record. */
  List<String> differences(JsonShape described, Rule rule, String path) {
    boolean request = rule == Rule.REQUEST || rule == Rule.CONSOLE_REQUEST;
    boolean console = rule == Rule.CONSOLE_REPLY || rule == Rule.CONSOLE_REQUEST;
    List<String> found = new ArrayList<>();
    if (!described.kind.equals(console && kind.equals("integer") ? "number" : kind)) {
      return List.of("%s is %s, but is described as %s".formatted(path, kind, described.kind));
    }
    // The server reads a null in a request as an absent field.
    if (nullable != described.nullable && !(request && optional)) {
      found.add(path + (nullable ? " can be null" : " is never null"));
    }
    if (optional != described.optional && !(request && (optional || kind.equals("boolean")))) {
      found.add(path + (optional ? " can be absent" : " is always present"));
    }
    if (!values.isEmpty()
        && !values.equals(described.values)
        && !(console && described.values.isEmpty())) {
      found.add(
          "%s is one of %s, but is described as %s".formatted(path, values, described.values));
    }
    if (element != null && described.element != null) {
      found.addAll(element.differences(described.element, rule, path + "[]"));
    } else if (described.element != null) {
      found.add(path + " has named fields, but is described as a map");
    }
    fields.keySet().stream()
        .filter(name -> !console && !described.fields.containsKey(name))
        .forEach(name -> found.add(path + "." + name + " is not described"));
    described.fields.forEach(
        (name, field) -> {
          // A description may name the keys that a map is known to have.
          JsonShape own = element == null ? fields.get(name) : element.asOptional(field.optional);
          found.addAll(
              own == null
                  ? List.of(path + "." + name + " does not exist")
                  : own.differences(field, rule, path + "." + name));
        });
    return found;
  }

  private static JsonShape of(AnnotatedType type) {
    JsonShape shape;
    if (type instanceof AnnotatedParameterizedType generic) {
      AnnotatedType[] arguments = generic.getAnnotatedActualTypeArguments();
      boolean map = ((ParameterizedType) type.getType()).getRawType() == Map.class;
      shape = container(map ? "object" : "array", of(arguments[arguments.length - 1]));
    } else {
      shape = ofPlain((Class<?>) type.getType());
    }
    return shape.asNullable(type.isAnnotationPresent(Nullable.class));
  }

  private static JsonShape ofPlain(Class<?> type) {
    if (type.isEnum()) {
      return scalar(
          "string",
          Stream.of(type.getEnumConstants())
              .map(constant -> Json.MAPPER.valueToTree(constant).asText())
              .collect(toSet()));
    } else if (type == String.class
        || TemporalAccessor.class.isAssignableFrom(type)
        || Stream.of(type.getMethods())
            .anyMatch(method -> method.isAnnotationPresent(JsonValue.class))) {
      return scalar("string", Set.of());
    } else if (Set.of(int.class, long.class, Integer.class, Long.class).contains(type)) {
      return scalar("integer", Set.of());
    } else if (type == double.class || type == Double.class) {
      return scalar("number", Set.of());
    } else if (type == boolean.class || type == Boolean.class) {
      return scalar("boolean", Set.of());
    }
    assertThat(type).as("Every part of a request or a reply is a record").isRecord();
    return of(type);
  }

  @JsonInclude
  private record Plain() {}

  private static JsonInclude ofClass(Class<?> record) {
    return requireNonNullElse(
        record.getAnnotation(JsonInclude.class), Plain.class.getAnnotation(JsonInclude.class));
  }
}
