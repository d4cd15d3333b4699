package io.sinter.proxy.embedded;

import io.sinter.proxy.http.HttpException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.CatalogHandlers;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.RESTCatalogProperties.SnapshotMode;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.requests.CommitTransactionRequest;
import org.apache.iceberg.rest.requests.CreateNamespaceRequest;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.CreateViewRequest;
import org.apache.iceberg.rest.requests.RegisterTableRequest;
import org.apache.iceberg.rest.requests.RegisterViewRequest;
import org.apache.iceberg.rest.requests.RenameTableRequest;
import org.apache.iceberg.rest.requests.ReportMetricsRequest;
import org.apache.iceberg.rest.requests.UpdateNamespacePropertiesRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.jspecify.annotations.Nullable;

/** The embedded catalog's endpoints. One table routes requests and is what the config lists. */
final class Endpoints {
  /** Gives the reply's body, or null for none. */
  @FunctionalInterface
  interface Action {
    @Nullable RESTResponse apply(EmbeddedRequest request);
  }

  /** An action, and the parts of the path that it takes, still encoded. */
  record Match(Action action, List<String> variables) {}

  private record Entry(Endpoint endpoint, Pattern path, Action action) {}

  private final List<Entry> entries = new ArrayList<>();
  private final LocalJdbcCatalog catalog;
  private final CatalogDatabase database;
  private final TableCommitter commits;

  Endpoints(LocalJdbcCatalog catalog, CatalogDatabase database) {
    this.catalog = catalog;
    this.database = database;
    this.commits = new TableCommitter(catalog, database);
    addNamespaces();
    addTables();
    addViews();
    ConfigResponse config =
        ConfigResponse.builder()
            .withEndpoints(entries.stream().map(Entry::endpoint).toList())
            .build();
    add(Endpoint.create("GET", "/v1/config"), request -> config);
  }

  Match find(String method, String path) {
    boolean otherMethod = false;
    for (Entry entry : entries) {
      Matcher matcher = entry.path.matcher(path);
      if (matcher.matches()) {
        if (entry.endpoint.httpMethod().equals(method)) {
          return new Match(
              entry.action,
              IntStream.rangeClosed(1, matcher.groupCount()).mapToObj(matcher::group).toList());
        }
        otherMethod = true;
      }
    }
    String message = "The embedded catalog has no endpoint %s %s.".formatted(method, path);
    throw otherMethod
        ? new HttpException(405, "MethodNotAllowedException", message)
        : new HttpException(404, "NoSuchEndpointException", message);
  }

  private void addNamespaces() {
    add(
        Endpoint.V1_LIST_NAMESPACES,
        request ->
            CatalogHandlers.listNamespaces(
                catalog, request.parent(), request.pageToken(), request.pageSize()));
    add(Endpoint.V1_CREATE_NAMESPACE, this::createNamespace);
    add(
        Endpoint.V1_LOAD_NAMESPACE,
        request -> CatalogHandlers.loadNamespace(catalog, request.namespace()));
    addVoid(
        Endpoint.V1_NAMESPACE_EXISTS,
        request -> CatalogHandlers.namespaceExists(catalog, request.namespace()));
    add(
        Endpoint.V1_UPDATE_NAMESPACE,
        request -> {
          UpdateNamespacePropertiesRequest update =
              request.body(UpdateNamespacePropertiesRequest.class);
          return database.inTransaction(
              () ->
                  CatalogHandlers.updateNamespaceProperties(catalog, request.namespace(), update));
        });
    add(
        Endpoint.V1_DELETE_NAMESPACE,
        request ->
            database.inTransaction(
                withEmptyResponse(
                    () -> CatalogHandlers.dropNamespace(catalog, request.namespace()))));
  }

  private void addTables() {
    add(
        Endpoint.V1_LIST_TABLES,
        request ->
            CatalogHandlers.listTables(
                catalog, request.namespace(), request.pageToken(), request.pageSize()));
    add(Endpoint.V1_CREATE_TABLE, this::createTable);
    add(
        Endpoint.V1_REGISTER_TABLE,
        request -> {
          RegisterTableRequest register = request.body(RegisterTableRequest.class);
          return createInNamespace(
              request, register.name(), in -> CatalogHandlers.registerTable(catalog, in, register));
        });
    add(
        Endpoint.V1_LOAD_TABLE,
        request -> CatalogHandlers.loadTable(catalog, request.identifier(), snapshotMode(request)));
    addVoid(
        Endpoint.V1_TABLE_EXISTS,
        request -> CatalogHandlers.tableExists(catalog, request.identifier()));
    add(
        Endpoint.V1_UPDATE_TABLE,
        request -> update(request, (name, to) -> CatalogHandlers.updateTable(catalog, name, to)));
    addVoid(Endpoint.V1_DELETE_TABLE, this::dropTable);
    addVoid(
        Endpoint.V1_RENAME_TABLE,
        request -> rename(request, names -> CatalogHandlers.renameTable(catalog, names)));
    // Clients take a missing endpoint for a fault worth logging, so reports are read and dropped.
    addVoid(Endpoint.V1_REPORT_METRICS, request -> request.body(ReportMetricsRequest.class));
    addVoid(
        Endpoint.V1_COMMIT_TRANSACTION,
        request -> {
          List<UpdateTableRequest> changes =
              request.body(CommitTransactionRequest.class).tableChanges();
          changes.forEach(
              change -> EmbeddedRequest.requireStorable(change.identifier().namespace()));
          commits.commitAll(changes);
        });
  }

  private void addViews() {
    add(
        Endpoint.V1_LIST_VIEWS,
        request ->
            CatalogHandlers.listViews(
                catalog, request.namespace(), request.pageToken(), request.pageSize()));
    add(
        Endpoint.V1_CREATE_VIEW,
        request -> {
          CreateViewRequest create = request.body(CreateViewRequest.class);
          return createInNamespace(
              request, create.name(), in -> CatalogHandlers.createView(catalog, in, create));
        });
    add(
        Endpoint.V1_REGISTER_VIEW,
        request -> {
          RegisterViewRequest register = request.body(RegisterViewRequest.class);
          return createInNamespace(
              request, register.name(), in -> CatalogHandlers.registerView(catalog, in, register));
        });
    add(Endpoint.V1_LOAD_VIEW, request -> CatalogHandlers.loadView(catalog, request.identifier()));
    addVoid(
        Endpoint.V1_VIEW_EXISTS,
        request -> CatalogHandlers.viewExists(catalog, request.identifier()));
    add(
        Endpoint.V1_UPDATE_VIEW,
        request -> update(request, (name, to) -> CatalogHandlers.updateView(catalog, name, to)));
    addVoid(Endpoint.V1_DELETE_VIEW, request -> drop(request, CatalogHandlers::dropView));
    addVoid(
        Endpoint.V1_RENAME_VIEW,
        request -> rename(request, names -> CatalogHandlers.renameView(catalog, names)));
  }

  private RESTResponse createNamespace(EmbeddedRequest request) {
    CreateNamespaceRequest create = request.body(CreateNamespaceRequest.class);
    if (create.namespace().isEmpty() || !EmbeddedRequest.isStorable(create.namespace())) {
      throw new IllegalArgumentException(
          "Cannot create namespace %s: each level needs a name, without a dot or U+001F."
              .formatted(Arrays.toString(create.namespace().levels())));
    }
    return database.inTransaction(() -> CatalogHandlers.createNamespace(catalog, create));
  }

  private RESTResponse createTable(EmbeddedRequest request) {
    CreateTableRequest create = request.body(CreateTableRequest.class);
    return createInNamespace(
        request,
        create.name(),
        in ->
            create.stageCreate()
                ? CatalogHandlers.stageTableCreate(catalog, in, create)
                : CatalogHandlers.createTable(catalog, in, create));
  }

  /** Checks the namespace first, as JdbcCatalog does so only after it has written a file. */
  private RESTResponse createInNamespace(
      EmbeddedRequest request, String name, Function<Namespace, RESTResponse> create) {
    Namespace namespace = request.namespace();
    CatalogHandlers.namespaceExists(catalog, namespace);
    return commits.withLocks(
        List.of(TableIdentifier.of(namespace, name)), () -> create.apply(namespace));
  }

  private RESTResponse update(
      EmbeddedRequest request,
      BiFunction<TableIdentifier, UpdateTableRequest, RESTResponse> commit) {
    TableIdentifier name = request.identifier();
    UpdateTableRequest update = request.body(UpdateTableRequest.class);
    return commits.withLocks(List.of(name), () -> commit.apply(name, update));
  }

  private void dropTable(EmbeddedRequest request) {
    boolean purge = Boolean.parseBoolean(request.parameter("purgeRequested", "false"));
    drop(request, purge ? CatalogHandlers::purgeTable : CatalogHandlers::dropTable);
  }

  private void drop(EmbeddedRequest request, BiConsumer<LocalJdbcCatalog, TableIdentifier> drop) {
    TableIdentifier name = request.identifier();
    commits.withLocks(List.of(name), withEmptyResponse(() -> drop.accept(catalog, name)));
  }

  private void rename(EmbeddedRequest request, Consumer<RenameTableRequest> rename) {
    RenameTableRequest names = request.body(RenameTableRequest.class);
    List<TableIdentifier> both = List.of(names.source(), names.destination());
    both.forEach(name -> EmbeddedRequest.requireStorable(name.namespace()));
    commits.withLocks(both, withEmptyResponse(() -> rename.accept(names)));
  }

  private static SnapshotMode snapshotMode(EmbeddedRequest request) {
    return switch (request.parameter("snapshots", "all").toLowerCase(Locale.ROOT)) {
      case "all" -> SnapshotMode.ALL;
      case "refs" -> SnapshotMode.REFS;
      default ->
          throw HttpException.badRequest(
              "Cannot read the parameter snapshots: give \"all\" or \"refs\".");
    };
  }

  private static Supplier<@Nullable RESTResponse> withEmptyResponse(Runnable work) {
    return () -> {
      work.run();
      return null;
    };
  }

  private void addVoid(Endpoint endpoint, Consumer<EmbeddedRequest> work) {
    add(endpoint, request -> withEmptyResponse(() -> work.accept(request)).get());
  }

  private void add(Endpoint endpoint, Action action) {
    String path = endpoint.path().replace("/{prefix}", "").replaceAll("\\{\\w+}", "([^/]*)");
    entries.add(new Entry(endpoint, Pattern.compile(path), action));
  }
}
