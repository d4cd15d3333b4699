package io.sinter.cluster.catalog;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.databind.JsonNode;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.rest.ErrorHandler;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.apache.iceberg.rest.responses.ConfigResponseParser;
import org.apache.iceberg.rest.responses.GetNamespaceResponse;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.jspecify.annotations.Nullable;

/**
 * Sends a request of Iceberg's client, and makes an answer that is nonsense a fault of the catalog.
 * The client reports {@code 200 {}} as an illegal argument, which would pass for a rejected commit,
 * or takes it for a config with no prefix and for a namespace with no policy.
 */
final class CheckedAnswers {
  /** Once Iceberg has parsed a config, an empty one cannot be told from any other JSON object. */
  private record RawConfig(JsonNode json) implements RESTResponse {
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    RawConfig {}

    @Override
    public void validate() {
      if (!json.has("defaults") && !json.has("overrides")) {
        throw new IllegalArgumentException("It has neither defaults nor overrides");
      }
    }
  }

  private CheckedAnswers() {}

  static @Nullable Object call(RESTClient client, Method method, Object @Nullable [] given)
      throws Throwable {
    // A repeated request starts again from Iceberg's own handler.
    Object[] arguments = given == null ? new Object[0] : given.clone();
    StatusErrorHandler errors = null;
    for (int index = 0; index < arguments.length; index++) {
      if (arguments[index] instanceof ErrorHandler handler) {
        errors = new StatusErrorHandler(handler, !method.getName().equals("head"));
        arguments[index] = errors;
      } else if (arguments[index] == ConfigResponse.class) {
        arguments[index] = RawConfig.class;
      }
    }
    try {
      return check(send(client, method, arguments), arguments);
    } catch (IllegalArgumentException
        | NullPointerException
        | UnsupportedOperationException
        | ValidationException e) {
      throw errors == null || errors.sawError() ? e : new UnreadableAnswerException(e);
    }
  }

  private static @Nullable Object send(RESTClient client, Method method, Object[] arguments)
      throws Throwable {
    Optional<LoadTableResponse> loaded =
        method.getName().equals("get")
            ? ConditionalLoad.intercept(client, arguments)
            : Optional.empty();
    if (loaded.isPresent()) {
      return loaded.get();
    }
    try {
      return method.invoke(client, arguments);
    } catch (InvocationTargetException e) {
      throw Objects.requireNonNull(e.getCause());
    }
  }

  /** A listing may be {@code {}}, which is how catalogs that are built on protobuf say "none". */
  private static @Nullable Object check(@Nullable Object answer, Object[] arguments) {
    if (answer == null) {
      if (Arrays.stream(arguments).anyMatch(Class.class::isInstance) && !isConditional(arguments)) {
        throw new IllegalArgumentException("It is empty");
      }
    } else if (answer instanceof RawConfig config) {
      config.validate();
      return ConfigResponseParser.fromJson(config.json());
    } else if (answer instanceof GetNamespaceResponse namespace) {
      namespace.validate();
    }
    return answer;
  }

  /** Iceberg's client gives null for a 304, which only the load of a table can get. */
  private static boolean isConditional(Object[] arguments) {
    return Arrays.stream(arguments)
        .map(argument -> argument instanceof Supplier<?> lazy ? lazy.get() : argument)
        .anyMatch(
            argument ->
                argument instanceof Map<?, ?> headers && headers.containsKey("If-None-Match"));
  }
}
