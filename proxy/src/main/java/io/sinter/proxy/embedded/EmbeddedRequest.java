package io.sinter.proxy.embedded;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import io.sinter.proxy.http.HttpException;
import io.sinter.proxy.http.JsonBody;
import io.sinter.proxy.http.PathNames;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.UnprocessableEntityException;
import org.apache.iceberg.rest.RESTRequest;
import org.apache.iceberg.rest.RESTSerializers;
import org.jspecify.annotations.Nullable;

/**
 * A request to one of the embedded catalog's endpoints.
 *
 * @param variables the namespace and the name, where the path has them, decoded
 */
record EmbeddedRequest(
    List<String> variables, MultiMap query, @Nullable String encoding, Buffer body) {
  static final int MAX_BYTES = 256 << 20;

  /** Set up as Iceberg's own, which is not public. */
  static final ObjectMapper MAPPER =
      new ObjectMapper()
          .setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .setPropertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE);

  static {
    RESTSerializers.registerAll(MAPPER);
  }

  /** The database joins levels with a dot and paths with U+001F, so no level may hold either. */
  static boolean isStorable(Namespace namespace) {
    return Stream.of(namespace.levels()).allMatch(level -> level.matches("[^.\\x1F]+"));
  }

  static Namespace requireStorable(Namespace namespace) {
    if (!isStorable(namespace)) {
      throw new NoSuchNamespaceException("Namespace does not exist: %s", namespace);
    }
    return namespace;
  }

  Namespace namespace() {
    return namespace(variables.get(0));
  }

  Namespace parent() {
    return namespace(parameter("parent", ""));
  }

  TableIdentifier identifier() {
    return TableIdentifier.of(namespace(), variables.get(1));
  }

  String parameter(String name, String otherwise) {
    String value = query.get(name);
    return value == null || value.isEmpty() ? otherwise : value;
  }

  String pageToken() {
    return number("pageToken", 0, 0);
  }

  /** Iceberg adds this to the token, so the most that it may be leaves room for the sum. */
  String pageSize() {
    return number("pageSize", 1, Integer.MAX_VALUE / 2);
  }

  <T extends RESTRequest> T body(Class<T> type) {
    try {
      JsonNode json = JsonBody.parse(JsonBody.decode(body, encoding, MAX_BYTES));
      if (!json.isObject()) {
        throw new IllegalArgumentException("it is not a JSON object");
      }
      T request = MAPPER.treeToValue(json, type);
      request.validate();
      return request;
    } catch (UnprocessableEntityException e) {
      throw new HttpException(422, "UnprocessableEntityException", String.valueOf(e.getMessage()));
    } catch (IOException | RuntimeException e) {
      throw HttpException.badRequest(
          "Cannot read the request's body: "
              + (e instanceof JsonProcessingException json
                  ? json.getOriginalMessage()
                  : e.getMessage()));
    }
  }

  private String number(String name, int least, int otherwise) {
    String text = parameter(name, Integer.toString(otherwise));
    if (!text.matches("\\d{1,18}") || Long.parseLong(text) < least) {
      throw HttpException.badRequest(
          "Cannot read %s: give a whole number from %d.".formatted(name, least));
    }
    return Long.toString(Math.min(Long.parseLong(text), Integer.MAX_VALUE / 2));
  }

  private static Namespace namespace(String text) {
    return requireStorable(PathNames.namespace(text, PathNames.DEFAULT_SEPARATOR));
  }
}
