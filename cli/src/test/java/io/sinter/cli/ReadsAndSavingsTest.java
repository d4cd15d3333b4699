package io.sinter.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.apache.iceberg.expressions.Expressions.alwaysTrue;
import static org.apache.iceberg.expressions.Expressions.and;
import static org.apache.iceberg.expressions.Expressions.equal;
import static org.apache.iceberg.expressions.Expressions.greaterThan;
import static org.apache.iceberg.expressions.Expressions.in;
import static org.apache.iceberg.expressions.Expressions.notNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.read.ListAppender;
import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.terminal.Exit;
import io.sinter.testing.Rows;
import io.sinter.testing.SalesTables;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import io.sinter.testing.outside.TestStores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

/** Iceberg's own client reads through the proxy, and an admin looks at what comes of it. */
@Tag("slow")
class ReadsAndSavingsTest extends ServerFixture {
  private static final String REPORT =
      """
      {"report-type": "scan-report", "table-name": "t", "snapshot-id": 1, "schema-id": 0,
       "projected-field-ids": [1], "projected-field-names": ["id"], "metadata": {"query": "HUNTER2"},
       "filter": {"type": "eq", "term": "note", "value": "HUNTER2"},
       "metrics": {"result-data-files": {"unit": "count", "value": 2}}}""";

  @Test
  void scansShowAsRatesMeansAndFilterColumns() {
    Table sales = SalesTables.create(client, name("sales"), 4);
    assertThat(out("reads", "--table", table())).contains("No scan report has come");

    SalesTables.scan(sales, and(in("customer", 500, 501), notNull("note")), 2);
    SalesTables.scan(sales, and(equal("customer", 500), greaterThan("id", 2500)), 1);
    SalesTables.scan(sales, alwaysTrue(), 1);
    awaitScans("sales", 4);

    assertThat(out("reads", "--table", table()))
        .contains("Scans a day: 4", "Data files per scan: 3.5", "Delete files per scan: 0")
        .containsPattern("Planning time: [\\d.]+ms")
        .containsPattern("customer +75% +3.333\\s+id +25% +2\\s*$");
  }

  @Test
  void noFilterValueReachesTheStoreOrTheLog() throws IOException {
    SalesTables.create(client, name("sales"), 1);
    TestAdminClient engine = new TestAdminClient(server.catalogUri(), null);
    String metrics = "/v1/namespaces/" + namespace + "/tables/sales/metrics";
    Logger logger = (Logger) LoggerFactory.getLogger("io.sinter");
    Level usual = logger.getLevel();
    ListAppender<ILoggingEvent> log = new ListAppender<>();
    log.list = new CopyOnWriteArrayList<>();
    log.start();
    logger.addAppender(log);
    logger.setLevel(Level.TRACE);
    try {
      String refused = REPORT.replace("\"snapshot-id\": 1,", "");
      assertThat(engine.send("POST", metrics, refused).status()).isGreaterThanOrEqualTo(400);
      engine.send("POST", metrics, REPORT.replace("\"HUNTER2\"", "HUNTER2"));
      assertThat(engine.send("POST", metrics, REPORT).status()).isBetween(200, 204);
      awaitScans("sales", 1);
    } finally {
      logger.setLevel(usual);
      logger.detachAppender(log);
    }

    StringBuilder kept = new StringBuilder(TestStores.dump(folder.resolve("data")));
    try (Stream<Path> files = Files.list(folder.resolve("data"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        kept.append(Files.readString(file, ISO_8859_1));
      }
    }
    log.list.forEach(
        line ->
            kept.append(line.getFormattedMessage())
                .append(ThrowableProxyUtil.asString(line.getThrowableProxy())));
    assertThat(kept.indexOf("[\"note\"]")).isPositive();
    assertThat(kept.indexOf("HUNTER2")).isNegative();
  }

  @Test
  void sintersOwnLoadsAndScansAreNoReads() throws IOException {
    try (RESTCatalog direct = upstream.client()) {
      SmallFileTables.create(direct, name("sales"), 3);
    }
    admin.describe(name("sales"));
    admin.ended(admin.start(name("sales"), "full"));
    Stream.of("explain", "advice", "verify").forEach(command -> out(command, "--table", table()));

    client.loadTable(name("sales"));

    JsonNode reads =
        await().until(() -> reads("sales"), now -> now.path("loads-per-day").asDouble() > 0);
    assertThat(reads.path("loads-per-day").asDouble()).isEqualTo(1);
    assertThat(reads.path("scans-per-day").asDouble()).isZero();
  }

  @Test
  void adviceChangesNothingUntilOneCommandAppliesIt() {
    Table sales = SalesTables.create(client, name("sales"), 10);
    sales.updateProperties().set("sinter.enabled", "true").set("sinter.layout", "none").commit();
    sinter("advice", "--table", table(), "--apply")
        .refused(Exit.CONFLICT, "10 recent scan reports");
    SalesTables.scan(sales, equal("customer", 500), 10);
    awaitScans("sales", 10);

    assertThat(out("advice", "--namespace", namespace))
        .containsPattern(table() + " +sort\\(customer\\) +10 +100%");
    assertThat(out("advice", "--table", table()))
        .containsPattern("customer +100% +10 +100% +none")
        .contains("Full rewrites 10 files", "replaces sinter.layout=none");
    admin.ended(admin.start(name("sales"), "full"));
    sinter("advice", "--table", table(), "--apply", "sort(store)")
        .refused(Exit.CONFLICT, "sort(customer)", "nothing was changed");
    sinter("advice", "--apply").refused(Exit.BAD_INPUT, "--table");
    sales.refresh();
    assertThat(sales.sortOrder().isUnsorted()).isTrue();
    assertThat(sales.properties()).containsEntry("sinter.layout", "none");

    JsonNode applied = sinter("advice", "--table", table(), "--apply", "-o", "json").json();
    admin.ended(applied.at("/run/id").asText());

    assertThat(SalesTables.scan(sales, equal("customer", 500), 1)).isBetween(1, 2);
    assertThat(
            sales
                .sortOrder()
                .sameOrder(SortOrder.builderFor(SalesTables.SCHEMA).asc("customer").build()))
        .isTrue();
    assertThat(Rows.ids(sales)).isEqualTo(SmallFileTables.ids(10_000));
    assertThat(out("advice", "--namespace", namespace)).contains("no suggestion");
    assertThat(out("changes", "--table", table())).contains("Apply the advice sort(customer).");
  }

  @Test
  void scansOnTwoColumnsGetAZOrderThatServesBoth() {
    Table sales = SalesTables.create(client, name("sales"), 64);
    SalesTables.scan(sales, equal("customer", 300), 6);
    SalesTables.scan(sales, equal("store", 300), 4);
    awaitScans("sales", 10);

    JsonNode estimate =
        admin.get(TestAdminClient.table(name("sales")) + "/advice").at("/suggestion/estimate");

    assertThat(out("advice", "--table", table(), "--apply", "--no-rewrite"))
        .contains("zorder(customer,store)", "until a Full runs");
    assertThat(admin.get(TestAdminClient.table(name("sales")) + "/runs").path("runs")).isEmpty();
    admin.ended(admin.start(name("sales"), "full"));

    for (String column : List.of("customer", "store")) {
      int opened =
          IntStream.range(0, 10)
              .map(step -> SalesTables.scan(sales, equal(column, 50 + 100 * step), 1))
              .sum();
      assertThat(opened / 10.0 / TableFiles.data(sales).size())
          .as(column)
          .isCloseTo(estimate.path("share-opened").asDouble(), withinPercentage(30))
          .isLessThan(0.3);
    }
    assertThat(sales.sortOrder().isUnsorted()).isTrue();
  }

  @Test
  void candidatesAndExplainShowThePayoffAndWhatHoldsWork() {
    create("unread", 14);
    Table sales = create("sales", 12);
    SalesTables.scan(sales, alwaysTrue(), 3);
    awaitScans("sales", 3);

    assertThat(out("candidates", "--namespace", namespace, "--type", "lite", "--sort", "payoff"))
        .containsPattern("(?s)sales .* 11 +3[.\\d]* +3[.\\d]+\\n.*unread .* 13 ");
    sinter("policy", "set", "--table", table(), "lite.window=10pm-6am")
        .refused(Exit.BAD_INPUT, "lite.window", "10pm-6am", "22:00-06:00");
    admin.ended(admin.start(name("sales"), "lite"));
    out("policy", "set", "--table", table(), "budget.table=1kb", "enabled=true");
    SmallFileTables.append(sales, 12);

    await()
        .untilAsserted(
            () ->
                assertThat(out("explain", "--table", table()))
                    .containsPattern("Rewritten today: [\\d.]+KB of 1KB in the table")
                    .containsPattern("lite +scheduled .*The 1KB of sinter.budget.table are spent")
                    .containsPattern("(?s)order the queue.*\\nlite +3[.\\d]* +1"));
    assertThat(TableFiles.data(sales)).hasSize(13);
  }

  @Test
  void savingsKeepWhatIsMeasuredApartFromWhatIsEstimated() throws IOException {
    Table sales = create("sales", 6);
    try (RESTCatalog direct = upstream.client()) {
      new TableWriter(direct.loadTable(name("sales")))
          .delete(row -> row.record().getField("id").equals(0L));
    }
    create("=1+1", 3);
    create("untouched", 3);
    SalesTables.scan(sales, alwaysTrue(), 2);
    awaitScans("sales", 2);
    JsonNode run = admin.ended(admin.start(name("sales"), "full"));
    admin.ended(admin.start(name("=1+1"), "full"));
    SalesTables.scan(sales, alwaysTrue(), 3);
    awaitScans("sales", 5);
    out("policy", "set", "--table", table(), "expire.older-than=0s", "delete-delay=0s");
    admin.ended(admin.start(name("sales"), "expire"));

    JsonNode ledger = admin.get("/api/v1/savings?namespace=" + namespace);
    assertThat(ledger.path("entries").findValuesAsText("name")).containsExactly("sales", "=1+1");
    JsonNode measured = ledger.at("/entries/0/measured");
    Map.of(
            "data-files-removed", 5,
            "delete-files-removed", 1,
            "bytes-rewritten",
                run.at("/removed/data-bytes").asInt()
                    + run.at("/removed/position-delete-bytes").asInt(),
            "groups-thrown-away", 0,
            "scans-compared", 2,
            "files-per-scan-before", 7,
            "files-per-scan-after", 1)
        .forEach((key, value) -> assertThat(measured.path(key).asInt(-1)).as(key).isEqualTo(value));
    assertThat(
            List.of(
                "bytes-freed", "cpu-seconds", "planning-millis-before", "planning-millis-after"))
        .allMatch(key -> measured.path(key).asDouble() > 0);
    assertThat(ledger.at("/entries/0/estimated/file-opens-saved").asInt()).isEqualTo(3 * 6);
    assertThat(ledger.at("/entries/1/measured/files-per-scan-before").isNull()).isTrue();

    assertThat(out("stats", "--table", table()))
        .containsPattern("(?s)MEASURED.*Files per scan +7 -> 1.*ESTIMATED.*File opens saved +18");
    assertThat(out("stats", "--namespace", namespace, "--by", "namespace"))
        .containsPattern("(?s)Measured:.*%1$s +7 +1 .*Estimated:.*%1$s +18 ".formatted(namespace));
    assertThat(out("stats", "--namespace", namespace, "--csv"))
        .hasLineCount(3)
        .startsWith("\uFEFFcatalog,namespace,table,measured-data-files-removed,")
        .contains("\"sales\",5,1,", "\"'=1+1\",2,0,");
    assertThat(out("stats", "--table", table(), "--csv")).hasLineCount(2);
    sinter("stats", "--by", "month").refused(Exit.BAD_INPUT, "month", "namespace");
  }

  private String table() {
    return namespace + ".sales";
  }

  private String out(String... args) {
    return sinter(args).succeeded().out();
  }

  private JsonNode reads(String table) {
    return admin.get(TestAdminClient.table(name(table)) + "/reads");
  }

  private void awaitScans(String table, int scans) {
    await().until(() -> Math.round(reads(table).path("scans-per-day").asDouble()) == scans);
  }
}
