package io.sinter.proxy.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.testing.ReferenceCatalog;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableCommit;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.ErrorResponseParser;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EmbeddedCatalogTest {
  private static final Vertx VERTX = Vertx.vertx();
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final Schema SCHEMA =
      new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));
  private static final Namespace SALES = Namespace.of("sales");
  private static final TableIdentifier ORDERS = TableIdentifier.of(SALES, "orders");
  private static final TableIdentifier REFUNDS = TableIdentifier.of(SALES, "refunds");
  private static final String ORDERS_PATH = "/v1/namespaces/sales/tables/orders";

  private Path folder;
  private EmbeddedCatalog catalog;
  private RESTCatalog client;

  @BeforeEach
  void create(@TempDir Path parent) {
    folder = parent.resolve("my data?#%20");
    start();
    client.createNamespace(SALES);
    client.createTable(ORDERS, SCHEMA);
  }

  @AfterEach
  void stop() throws IOException {
    client.close();
    catalog.close();
  }

  @AfterAll
  static void stopVertx() {
    VERTX.close().await();
  }

  @Test
  void failureOfTheDatabaseShowsNoStatement() throws Exception {
    try (Connection database =
            DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("catalog.db").toUri());
        Statement statement = database.createStatement()) {
      statement.execute("ALTER TABLE iceberg_tables RENAME TO away");
    }
    for (String path : List.of("/v1/namespaces", "/v1/namespaces/sales/tables", ORDERS_PATH)) {
      assertThat(send("GET", path, "").body())
          .contains("The embedded catalog's database failed", "no such table")
          .doesNotContain("SELECT");
    }
  }

  @Test
  void namespacesTablesAndViewsSurviveARestart() throws IOException {
    TableIdentifier view = TableIdentifier.of(SALES, "totals");
    client
        .buildView(view)
        .withSchema(SCHEMA)
        .withDefaultNamespace(SALES)
        .withQuery("spark", "select 1")
        .create();
    append(client.loadTable(ORDERS), "a");
    String before = metadata(ORDERS).metadataFileLocation();
    stop();
    start();

    assertThat(client.listNamespaces()).containsExactly(SALES);
    assertThat(client.listViews(SALES)).containsExactly(view);
    assertThat(metadata(ORDERS).metadataFileLocation()).isEqualTo(before);
    append(client.loadTable(ORDERS), "b");
    assertThat(metadata(ORDERS).currentSnapshot().summary()).containsEntry("total-data-files", "2");
    assertThat(folder.resolve("catalog.db")).isNotEmptyFile();
  }

  @Test
  void namesThatAreHostileToPathsStayInsideTheWarehouse() {
    List<String> names =
        List.of(
            "a/b",
            "/",
            "a\\b",
            "a b",
            "a+b",
            "%2F",
            "a?b#c",
            "s3://x",
            "é数😀",
            "'; --",
            "a\nb",
            "x".repeat(1000));
    for (String name : names) {
      Namespace namespace = Namespace.of(name);
      client.createNamespace(namespace);
      assertUsable(TableIdentifier.of(namespace, name));
      assertThat(client.listTables(namespace)).containsExactly(TableIdentifier.of(namespace, name));
    }
    for (String name : List.of("../../../up", "a.b", ".hidden", "ORDERS")) {
      assertUsable(TableIdentifier.of(SALES, name));
    }
    assertThat(client.listNamespaces()).hasSize(names.size() + 1);
  }

  @Test
  void deeplyNestedNamespaceHoldsTables() {
    Namespace deep = Namespace.of(Collections.nCopies(100, "n".repeat(60)).toArray(String[]::new));
    client.createNamespace(deep);
    assertUsable(TableIdentifier.of(deep, "t"));
  }

  @Test
  void namespacesThatDifferInCaseOrLookLikePatternsStayApart() {
    List<String> parents = List.of("a_", "ab", "AB", "a%", "a", "a\\");
    parents.forEach(parent -> client.createNamespace(Namespace.of(parent, "in " + parent)));
    for (String parent : parents) {
      assertThat(client.listNamespaces(Namespace.of(parent)))
          .containsExactly(Namespace.of(parent, "in " + parent));
    }
    assertThat(client.namespaceExists(Namespace.of("%"))).isFalse();
  }

  @Test
  void purgingARenamedTableSparesTheNewOneWithItsOldName() {
    append(client.loadTable(ORDERS), "a");
    client.renameTable(ORDERS, REFUNDS);
    Table fresh = client.createTable(ORDERS, SCHEMA);
    TableMetadata renamed = metadata(REFUNDS);
    assertThat(fresh.location()).isNotEqualTo(renamed.location());

    client.dropTable(REFUNDS, true);
    assertThat(Path.of(renamed.metadataFileLocation())).doesNotExist();
    assertThat(Path.of(metadata(ORDERS).metadataFileLocation())).exists();
  }

  @Test
  void transactionChangesAllItsTablesOrNone() {
    client.createTable(REFUNDS, SCHEMA);
    TableCommit orders = widening(ORDERS);
    TableCommit stale = widening(REFUNDS);
    client.loadTable(REFUNDS).updateSchema().addColumn("other", Types.DateType.get()).commit();

    assertThatThrownBy(() -> client.commitTransaction(orders, stale))
        .isInstanceOf(CommitFailedException.class);
    assertThat(metadata(ORDERS).schema().findField("added")).isNull();
    client.commitTransaction(orders, widening(REFUNDS));
    assertThat(List.of(ORDERS, REFUNDS))
        .allMatch(table -> metadata(table).schema().findField("added") != null);
  }

  @Test
  void transactionThatFailsWhileStoringIsUndone() throws IOException {
    client.createTable(REFUNDS, SCHEMA);
    TableMetadata base = metadata(REFUNDS);
    String underAFile = Files.createFile(folder.resolve("file")).resolve("metadata").toString();
    TableCommit unwritable =
        TableCommit.create(
            REFUNDS,
            base,
            TableMetadata.buildFrom(base)
                .setProperties(Map.of("write.metadata.path", underAFile))
                .build());

    assertThatThrownBy(() -> client.commitTransaction(widening(ORDERS), unwritable))
        .hasMessageContaining(underAFile);
    assertThat(metadata(ORDERS).schema().findField("added")).isNull();
  }

  @Test
  void concurrentAppendsAllLand() {
    client
        .loadTable(ORDERS)
        .updateProperties()
        .set("commit.retry.num-retries", "100")
        .set("commit.retry.min-wait-ms", "1")
        .set("commit.retry.max-wait-ms", "20")
        .commit();
    ExecutorService writers = Executors.newFixedThreadPool(4);
    IntStream.range(0, 12)
        .mapToObj(
            file ->
                CompletableFuture.runAsync(
                    () -> append(client.loadTable(ORDERS), "f" + file), writers))
        .toList()
        .forEach(CompletableFuture::join);
    writers.shutdown();
    assertThat(metadata(ORDERS).currentSnapshot().summary())
        .containsEntry("total-data-files", "12");
  }

  @Test
  void etagHoldsUntilTheTableChanges() throws Exception {
    String etag = send("GET", ORDERS_PATH, "").headers().firstValue("ETag").orElseThrow();
    assertThat(send("GET", ORDERS_PATH, "", "If-None-Match", etag).statusCode()).isEqualTo(304);
    append(client.loadTable(ORDERS), "a");
    assertThat(send("GET", ORDERS_PATH, "", "If-None-Match", etag).statusCode()).isEqualTo(200);
  }

  @Test
  void listsComeInPages() throws IOException {
    client.createTable(REFUNDS, SCHEMA);
    try (RESTCatalog paging =
        ReferenceCatalog.client(catalog.uri(), Map.of("rest-page-size", "1"))) {
      assertThat(paging.listTables(SALES)).containsExactlyInAnyOrder(ORDERS, REFUNDS);
    }
  }

  @Test
  void scanReportIsAccepted() throws Exception {
    String report =
        "{'report-type':'scan-report','table-name':'t','snapshot-id':1,'filter':true,'schema-id':0,"
            + "'projected-field-ids':[],'projected-field-names':[],'metrics':{}}";
    assertThat(send("POST", ORDERS_PATH + "/metrics", report).statusCode()).isEqualTo(204);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      POST   | namespaces                       | {oops                           | 400 | Cannot read
      POST   | namespaces                       | []                              | 400 | not a JSON object
      POST   | namespaces                       | {}                              | 400 | namespace
      POST   | namespaces                       | {'namespace':[]}                | 400 | needs a name
      POST   | namespaces                       | {'namespace':['..']}            | 400 | dot
      POST   | namespaces                       | {'namespace':['a\\u001fb']}     | 400 | U+001F
      POST   | namespaces                       | {'namespace':['sales']}         | 409 | already exists
      POST   | namespaces/sales/properties      | {'removals':['k'],'updates':{'k':''}} | 422 | [k]
      DELETE | namespaces/sales                 | ``                              | 409 | not empty
      GET    | namespaces/none/tables           | ``                              | 404 | none
      GET    | namespaces?pageSize=0            | ``                              | 400 | pageSize
      GET    | namespaces/sales/tables/none     | ``                              | 404 | sales.none
      GET    | namespaces/sales/tables/orders?snapshots=x | ``                    | 400 | snapshots
      POST   | namespaces/sales/tables          | {'name':'t'}                    | 400 | schema
      POST   | namespaces/sales/tables/orders   | {'updates':[{'action':'new'}]}  | 400 | new
      POST   | namespaces/sales/tables/orders   | {'requirements':[{'type':'assert-create'}],'updates':[]} | 409 | exists
      POST   | namespaces/sales/tables/orders   | {'updates':[{'action':'set-current-schema','schema-id':9}]} | 400 | 9
      POST   | namespaces/sales/register        | {'name':'t','metadata-location':'/no/such.metadata.json'} | 404 | such
      POST   | transactions/commit              | {'table-changes':[{}]}          | 400 | identifier
      PUT    | namespaces                       | ``                              | 405 | PUT
      GET    | nothing                          | ``                              | 404 | no endpoint
      """)
  void badRequestIsRefusedInIcebergsShape(
      String method, String path, String body, int status, String words) throws Exception {
    HttpResponse<String> reply = send(method, "/v1/" + path, body);
    ErrorResponse error = ErrorResponseParser.fromJson(reply.body());
    assertThat(error.message()).contains(words);
    assertThat(error.code()).isEqualTo(reply.statusCode()).isEqualTo(status);
  }

  @Test
  void listingPastTheEndIsEmpty() throws Exception {
    assertThat(send("GET", "/v1/namespaces?pageToken=7&pageSize=2", "").body())
        .contains("\"namespaces\":[]");
  }

  @Test
  void folderThatCannotBeUsedIsExplained(@TempDir Path other) throws IOException {
    Path file = Files.writeString(other.resolve("catalog.db"), "not a database ".repeat(100));
    assertThatThrownBy(() -> EmbeddedCatalog.start(VERTX, other, List.of()))
        .hasMessageContainingAll(other.toString(), "not a database");
    assertThatThrownBy(() -> EmbeddedCatalog.start(VERTX, file, List.of()))
        .hasMessageContaining("Cannot open the embedded catalog in " + file);
  }

  private void start() {
    catalog = EmbeddedCatalog.start(VERTX, folder, List.of());
    client = ReferenceCatalog.client(catalog.uri(), Map.of());
  }

  private void assertUsable(TableIdentifier name) {
    client.createTable(name, SCHEMA).updateProperties().set("k", "v").commit();
    Table table = client.loadTable(name);
    assertThat(table.properties()).containsEntry("k", "v");
    assertThat(table.location()).matches(Pattern.quote(folder + "/warehouse") + "(/[\\w-]+)+");
  }

  private TableMetadata metadata(TableIdentifier table) {
    return ((BaseTable) client.loadTable(table)).operations().current();
  }

  private TableCommit widening(TableIdentifier table) {
    TableMetadata base = metadata(table);
    Schema wider =
        client.loadTable(table).updateSchema().addColumn("added", Types.StringType.get()).apply();
    return TableCommit.create(table, base, base.updateSchema(wider));
  }

  private static void append(Table table, String file) {
    table
        .newAppend()
        .appendFile(
            DataFiles.builder(table.spec())
                .withPath(table.location() + "/" + file + ".parquet")
                .withFileSizeInBytes(1)
                .withRecordCount(1)
                .build())
        .commit();
  }

  /** The body is JSON written with single quotes. */
  private HttpResponse<String> send(String method, String path, String body, String... headers)
      throws Exception {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(catalog.uri().resolve(path))
            .method(method, HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')));
    return HTTP.send(
        (headers.length == 0 ? request : request.headers(headers)).build(),
        HttpResponse.BodyHandlers.ofString());
  }
}
