package io.sinter.proxy.catalog;

import static io.sinter.proxy.catalog.Bodies.ORDERS;
import static io.sinter.proxy.catalog.Bodies.TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.internal.protect.ClientIdentity;
import io.sinter.engine.internal.protect.ClientSignal;
import io.sinter.engine.internal.reads.ReportedScan;
import io.vertx.core.buffer.Buffer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReadEventQueueTest extends PortFixture implements ReadObserver {
  private static final String METRICS = TABLE + "/metrics";
  private static final String BY_A = "{'type':'eq','term':'a','value':'secret'}";

  private final List<TableIdentifier> loads = new CopyOnWriteArrayList<>();
  private final List<ReportedScan> scans = new CopyOnWriteArrayList<>();
  private final List<ClientSignal> signals = new CopyOnWriteArrayList<>();

  @BeforeEach
  void observe() {
    proxy.port.observeReads(this);
  }

  @Override
  public void onLoad(String catalog, TableIdentifier table, long times) {
    loads.addAll(Collections.nCopies((int) times, table));
  }

  @Override
  public void onScan(String catalog, TableIdentifier table, ReportedScan scan) {
    scans.add(scan);
  }

  @Override
  public void onSignal(
      String catalog,
      TableIdentifier table,
      ClientIdentity client,
      ClientSignal signal,
      Duration age) {
    signals.add(signal);
  }

  @Test
  void loadsAndReportsShowTheirStatementsInOrder() {
    String java = "X-Client-Version: Apache Iceberg 1.12.0";
    String spark =
        "{'report-type':'scan-report','metadata':{'engine-name':'spark','app-id':'job'},'projected-field-ids':%s}";
    String trino =
        "{'report-type':'commit-report','metadata':{'engine-name':'trino'},'snapshot-id':5,'metrics':%s}";

    proxy.call("GET", TABLE + "?snapshots=all", Buffer.buffer(), java).await();
    Stream.of(
            spark.formatted("[1,2]"),
            spark.formatted("[2147483646]"),
            spark.formatted("[2147483646,2147483645]"),
            trino.formatted("{'added-data-files':{'value':1}}"),
            trino.formatted(
                "{'added-delete-files':{'value':2},'added-equality-delete-files':{'value':1}}"),
            trino.formatted("{'added-delete-files':{'value':1}}"),
            trino.formatted("{'removed-data-files':{'value':1}}"),
            report(BY_A))
        .forEach(report -> proxy.post(METRICS, report.replace('\'', '"')));
    proxy.call("GET", TABLE, Buffer.buffer(), java).await();
    proxy.get(TABLE);
    upstream.answers(403, "");
    proxy.post(METRICS, spark.formatted("[1,2147483646]").replace('\'', '"'));
    proxy.close();

    assertThat(signals)
        .containsExactly(
            new ClientSignal.Load(),
            new ClientSignal.OtherReport(),
            new ClientSignal.OtherReport(),
            new ClientSignal.RowLevelScan("job"),
            new ClientSignal.OtherReport(),
            new ClientSignal.OtherReport(),
            new ClientSignal.RowLevelSnapshot(null, 5),
            new ClientSignal.RowLevelSnapshot(null, 5),
            new ClientSignal.Refresh(),
            new ClientSignal.Load());
  }

  @Test
  void onlyWhatUpstreamAcceptedIsCounted() {
    for (int status : List.of(400, 401, 403, 404, 500, 503, 204)) {
      upstream.answers(status, "");
      assertThat(proxy.post(METRICS, report(BY_A)).status()).isEqualTo(status);
      assertThat(proxy.get(TABLE + "?snapshots=refs").status()).isEqualTo(status);
    }
    proxy.call("POST", METRICS, Bodies.gzip(report(BY_A)), "Content-Encoding: gzip").await();
    upstream.answers(304, "");
    proxy.get(TABLE);
    proxy.close();

    assertThat(scans)
        .hasSize(2)
        .containsOnly(new ReportedScan(Set.of("a"), 7, 2, Duration.ofMillis(30)));
    assertThat(loads).containsExactly(ORDERS, ORDERS);
  }

  @Test
  void otherRequestsAndOtherWarehousesAreNoReads() {
    proxy.port.setMaintainedWarehouse("default", Map.of("prefix", "own", "warehouse", "own"));
    configure("/v1/config?warehouse=other", "{'overrides':{'prefix':'other'}}");

    proxy.get("/v1/other/namespaces/sales/tables/orders");
    proxy.post("/v1/other/namespaces/sales/tables/orders/metrics", report(BY_A));
    proxy.get("/v1/own/namespaces/sales/tables");
    proxy.get("/v1/own/namespaces/sales/tables/orders/credentials");
    proxy.post("/v1/own/namespaces/sales/tables/metrics", report(BY_A));
    proxy.get("/v1/own/namespaces/sales/tables/metrics");
    proxy.close();

    assertThat(scans).isEmpty();
    assertThat(loads).containsExactly(TableIdentifier.of("sales", "metrics"));
  }

  @Test
  void oddReportsAreForwardedByteForByteAndOtherwiseIgnored() {
    String good = report(BY_A);
    String huge = good + " ".repeat(ReadEventQueue.MAX_REPORT_BYTES);
    upstream.answers(202, "taken");

    List.of(
            "",
            "[]",
            "null",
            good.substring(0, 90),
            good + "}",
            huge,
            report("{'type':'not','child':".repeat(5000) + BY_A + "}".repeat(5000)),
            report("17"),
            good.replace("scan-report", "commit-report"),
            good.replace(":7", ":-7"),
            good.replace(":7", ":1e400"),
            good.replace(":7", ":\"many\""),
            good.replace("milliseconds", "fortnights"))
        .forEach(body -> assertForwarded(Buffer.buffer(body)));
    assertForwarded(Buffer.buffer(new byte[] {0, -1, -2, 0}));
    assertForwarded(Buffer.buffer(good), "Content-Encoding: gzip");
    assertForwarded(Bodies.gzip(huge), "Content-Encoding: gzip");
    assertForwarded(Buffer.buffer(good));
    proxy.close();

    assertThat(scans).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          true                                                                                          | ""
          {'type':'in','term':'s.a','values':['b']}                                                     | s.a
          {'type':'not-null','term':'a'}                                                                | ""
          {'type':'not','child':{'type':'eq','term':'a'}}                                               | ""
          {'type':'not','child':{'type':'not-eq','term':'a'}}                                           | a
          {'type':'and','left':{'type':'lt','term':'a'},'right':{'type':'is-null','term':'b'}}          | a b
          {'type':'or','left':{'type':'lt','term':'a'},'right':{'type':'gt','term':'a'}}                | a
          {'type':'or','left':{'type':'eq','term':'a'},'right':{'type':'eq','term':'b'}}                | ""
          {'type':'eq','term':{'type':'transform','transform':'day','term':'a'}}                        | a
          {'type':'eq','term':{'type':'transform','transform':'bucket[8]','term':'a'}}                  | ""
          {'type':'eq','left':{'type':'reference','name':'a'},'right':'b'}                              | a
          {'type':'eq','left':{'type':'reference','id':2},'right':{'type':'literal','value':'a'}}       | b
          {'type':'eq','left':{'type':'reference','name':'a'},'right':{'type':'reference','name':'b'}}  | ""
          {'type':'from-the-future','term':'a'}                                                         | ""
          """)
  void filterGivesTheColumnsThatLetFilesBeSkipped(String filter, String columns) {
    assertThat(read(filter).filterColumns().stream().sorted().collect(Collectors.joining(" ")))
        .isEqualTo(columns);
  }

  @Test
  void columnsAreFewAndShort() {
    String filter =
        IntStream.range(0, 100)
            .mapToObj(column -> "{'type':'eq','term':'" + "c".repeat(250 - column) + "'}")
            .reduce((left, right) -> "{'type':'and','left':" + left + ",'right':" + right + "}")
            .orElseThrow();

    assertThat(read(filter).filterColumns()).hasSize(16).allMatch(name -> name.length() <= 200);
  }

  private void assertForwarded(Buffer body, String... headers) {
    Reply reply = proxy.call("POST", METRICS, body, headers).await();

    assertThat(reply.status()).isEqualTo(202);
    assertThat(reply.body()).hasToString("taken");
    assertThat(upstream.last().body().getBytes()).isEqualTo(body.getBytes());
  }

  private static ReportedScan read(String filter) {
    return ScanReportParser.parse(Bodies.json(report(filter))).orElseThrow();
  }

  private static String report(String filter) {
    return """
        {'report-type':'scan-report', 'table-name':'lake.sales.orders', 'snapshot-id':1, 'schema-id':0,
         'projected-field-ids':[1,2], 'projected-field-names':['a','b'], 'filter':%s, 'metrics':{
           'result-data-files':{'unit':'count','value':7}, 'result-delete-files':{'unit':'count','value':2},
           'total-planning-duration':{'count':1,'time-unit':'milliseconds','total-duration':30}}}"""
        .formatted(filter)
        .replace('\'', '"');
  }
}
