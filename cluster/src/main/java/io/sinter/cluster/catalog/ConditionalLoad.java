package io.sinter.cluster.catalog;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.jspecify.annotations.Nullable;

/**
 * Loads a table unless it still has a known ETag. Iceberg's client does that only for tables whose
 * whole metadata it caches, so the header is added below it, on the calling thread.
 */
public final class ConditionalLoad {
  private static final ThreadLocal<ConditionalLoad> CURRENT = new ThreadLocal<>();

  /** A table, and its ETag if the catalog gives one. */
  public record Loaded(BaseTable table, @Nullable String etag) {}

  static final class NotModifiedException extends RuntimeException {
    NotModifiedException() {
      super(null, null, false, false);
    }
  }

  private final @Nullable String known;
  private @Nullable String answered;

  private ConditionalLoad(@Nullable String known) {
    this.known = known;
  }

  /** Empty if the table is unchanged. */
  public static Optional<Loaded> loadIfChanged(
      RESTCatalog client, TableIdentifier name, @Nullable String etag) {
    ConditionalLoad load = new ConditionalLoad(etag);
    CURRENT.set(load);
    try {
      // The client takes a name such as "files" for a metadata table once the catalog has none.
      if (client.loadTable(name) instanceof BaseTable table) {
        return Optional.of(new Loaded(table, load.answered));
      }
      throw new NoSuchTableException("There is no table %s.", name);
    } catch (NotModifiedException e) {
      return Optional.empty();
    } finally {
      CURRENT.remove();
    }
  }

  /** Sends a request of Iceberg's client, which is conditional if it is the load in progress. */
  @SuppressWarnings("unchecked")
  static Optional<LoadTableResponse> intercept(RESTClient client, Object[] arguments) {
    ConditionalLoad load = CURRENT.get();
    if (load == null || arguments.length != 6 || arguments[2] != LoadTableResponse.class) {
      return Optional.empty();
    }
    Map<String, String> headers = new HashMap<>((Map<String, String>) arguments[3]);
    // The client's cache evicts in the background even at size zero, and can have added its own.
    headers.keySet().removeIf("If-None-Match"::equalsIgnoreCase);
    if (load.known != null) {
      headers.put("If-None-Match", load.known);
    }
    LoadTableResponse response =
        client.get(
            (String) arguments[0],
            (Map<String, String>) arguments[1],
            LoadTableResponse.class,
            headers,
            (Consumer<ErrorResponse>) arguments[4],
            answer ->
                answer.forEach(
                    (header, value) -> {
                      if (header.equalsIgnoreCase("ETag")) {
                        load.answered = value;
                      }
                    }));
    if (response == null) {
      throw load.known == null
          ? new RESTException("The catalog's answer is empty")
          : new NotModifiedException();
    }
    return Optional.of(response);
  }
}
