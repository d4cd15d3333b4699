package io.sinter.engine.internal.protect;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.engine.internal.storage.Json;
import io.sinter.testing.ReferenceCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.requests.CommitTransactionRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequestParser;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.ErrorResponseParser;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.apache.iceberg.rest.responses.LoadTableResponseParser;

/** Apache's reference catalog and Iceberg's REST client, joined by calls where HTTP would be. */
final class InProcessCatalog implements AutoCloseable {
  /** What lies between a client and the catalog. */
  @FunctionalInterface
  interface Wire {
    CatalogResponse commit(List<CommitRequest> commits, boolean transaction);

    default void beforeLoad() {}
  }

  private final JdbcCatalog backend;
  private final RESTCatalogAdapter server;
  private final List<RESTCatalog> clients = new ArrayList<>();

  InProcessCatalog(Path folder) {
    backend = ReferenceCatalog.backend(folder);
    backend.createNamespace(Namespace.of("test"));
    server = new RESTCatalogAdapter(backend);
  }

  /** The catalog's own view, which no wire disturbs. */
  Catalog backend() {
    return backend;
  }

  CatalogResponse load(TableIdentifier table) {
    return answer(errors -> server.get(path(table), LoadTableResponse.class, Map.of(), errors));
  }

  CatalogResponse commit(List<CommitRequest> commits, boolean transaction) {
    List<UpdateTableRequest> requests = commits.stream().map(InProcessCatalog::request).toList();
    return answer(
        errors ->
            transaction
                ? server.post(
                    "v1/transactions/commit",
                    new CommitTransactionRequest(requests),
                    null,
                    Map.of(),
                    errors)
                : server.post(
                    path(commits.get(0).table()),
                    requests.get(0),
                    LoadTableResponse.class,
                    Map.of(),
                    errors));
  }

  RESTCatalog client(Wire wire, Class<? extends FileIO> io) {
    RESTCatalog client = new RESTCatalog(config -> new Client(wire));
    client.initialize(
        "client",
        Map.of(
            CatalogProperties.FILE_IO_IMPL,
            io.getName(),
            "rest-metrics-reporting-enabled",
            "false"));
    clients.add(client);
    return client;
  }

  @Override
  public void close() throws IOException {
    for (RESTCatalog client : clients) {
      client.close();
    }
    backend.close();
  }

  private static UpdateTableRequest request(CommitRequest commit) {
    UpdateTableRequest parsed = UpdateTableRequestParser.fromJson(commit.json());
    return UpdateTableRequest.create(commit.table(), parsed.requirements(), parsed.updates());
  }

  private static String path(TableIdentifier table) {
    return "v1/namespaces/" + table.namespace() + "/tables/" + table.name();
  }

  private static CatalogResponse answer(Function<Consumer<ErrorResponse>, LoadTableResponse> call) {
    AtomicReference<ErrorResponse> error = new AtomicReference<>();
    try {
      LoadTableResponse table = call.apply(error::set);
      return table == null
          ? new CatalogResponse(204, MissingNode.getInstance())
          : new CatalogResponse(
              200, Json.read(LoadTableResponseParser.toJson(table), JsonNode.class));
    } catch (RESTException e) {
      return CatalogResponse.error(error.get().code(), error.get().type(), error.get().message());
    }
  }

  private final class Client extends RESTCatalogAdapter {
    private final Wire wire;

    Client(Wire wire) {
      super(backend);
      this.wire = wire;
    }

    @Override
    protected <T extends RESTResponse> T execute(
        HTTPRequest request,
        Class<T> type,
        Consumer<ErrorResponse> errors,
        Consumer<Map<String, String>> headers) {
      CatalogResponse answer;
      if (request.body() instanceof UpdateTableRequest change) {
        String name = request.path().substring(request.path().lastIndexOf('/') + 1);
        answer = wire.commit(List.of(commit(TableIdentifier.of("test", name), change)), false);
      } else {
        if (type == LoadTableResponse.class) {
          wire.beforeLoad();
        }
        return super.execute(request, type, errors, headers);
      }
      if (!answer.ok()) {
        errors.accept(ErrorResponseParser.fromJson(answer.json()));
      }
      return type.cast(LoadTableResponseParser.fromJson(answer.json()));
    }

    @Override
    public void close() {}

    private static CommitRequest commit(TableIdentifier table, UpdateTableRequest request) {
      return new CommitRequest(
          table, Json.read(UpdateTableRequestParser.toJson(request), ObjectNode.class));
    }
  }
}
