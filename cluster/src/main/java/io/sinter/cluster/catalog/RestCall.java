package io.sinter.cluster.catalog;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTResponse;
import org.jspecify.annotations.Nullable;

/**
 * A GET or a POST of Iceberg's client, which can be changed and sent more than once. In each of
 * their many overloads the path comes first, and the headers follow the type of the response.
 */
final class RestCall {
  /** Sends a call in its own way, and gives the response. */
  interface Interceptor {
    @Nullable Object send(RestCall call);
  }

  private final RESTClient client;
  private final Method method;
  private final Object[] arguments;
  private final int typeIndex;

  private RestCall(RESTClient client, Method method, Object[] arguments) {
    this.client = client;
    this.method = method;
    this.arguments = arguments;
    this.typeIndex = Arrays.asList(method.getParameterTypes()).indexOf(Class.class);
  }

  /** The client, with the interceptor before the calls of all its sessions. */
  static RESTClient intercept(RESTClient client, Interceptor interceptor) {
    return (RESTClient)
        Proxy.newProxyInstance(
            RESTClient.class.getClassLoader(),
            new Class<?>[] {RESTClient.class},
            (proxy, method, arguments) -> {
              RestCall call =
                  new RestCall(client, method, arguments == null ? new Object[0] : arguments);
              return switch (method.getName()) {
                case "get", "post" -> interceptor.send(call);
                case "withAuthSession" ->
                    intercept((RESTClient) requireNonNull(call.send()), interceptor);
                default -> call.send();
              };
            });
  }

  boolean isGet() {
    return method.getName().equals("get");
  }

  String path() {
    return (String) arguments[0];
  }

  Class<?> responseType() {
    return (Class<?>) arguments[typeIndex];
  }

  @SuppressWarnings("unchecked")
  Map<String, String> query() {
    return arguments[1] instanceof Map<?, ?> query ? (Map<String, String>) query : Map.of();
  }

  RestCall withoutParameter(String name) {
    Map<String, String> query = new HashMap<>(query());
    return query.remove(name) == null ? this : with(1, query);
  }

  RestCall withResponseType(Class<? extends RESTResponse> type) {
    return with(typeIndex, type);
  }

  @SuppressWarnings("unchecked")
  RestCall withHeader(String name, String value) {
    Object given = arguments[typeIndex + 1];
    Map<String, String> headers =
        new HashMap<>(
            (Map<String, String>) (given instanceof Supplier<?> lazy ? lazy.get() : given));
    headers.put(name, value);
    Supplier<Map<String, String>> supplier = () -> headers;
    return with(typeIndex + 1, given instanceof Supplier ? supplier : headers);
  }

  @Nullable Object send() {
    try {
      return method.invoke(client, arguments);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } catch (IllegalAccessException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  private RestCall with(int index, Object argument) {
    Object[] changed = arguments.clone();
    changed[index] = argument;
    return new RestCall(client, method, changed);
  }
}
