package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.SalesTables;
import io.sinter.testing.outside.Spark;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Spark's queries lead to advice, and gain by it. The counts of files are those Spark reports. */
class AdviceIT extends ServerFixture {
  private static final int FILES = 20;
  private static final int QUERIES = 10;
  private static final List<String> FILTERS =
      List.of(
          "customer = %d",
          "customer IN (%d, 1000) AND store > 9", "customer BETWEEN %1$d AND %1$d + 20");

  @Test
  void adviceLetsTheSameQueriesOpenAFifthOfTheFiles() {
    String table = TestAdminClient.table(name("sales"));
    try (Spark spark = Spark.small(folder, server.catalogUri())) {
      SalesTables.create(client, name("sales"), FILES);
      List<List<String>> before = results(spark);
      JsonNode advice =
          await()
              .until(
                  () -> admin.get(table + "/advice"), now -> now.path("scans").asInt() == QUERIES);
      assertThat(advice.at("/suggestion/layout").asText())
          .as("%s", advice)
          .isEqualTo("sort(customer)");

      JsonNode applied = admin.post(table + "/advice", Map.of()).expect(200);
      JsonNode full = admin.ended(applied.at("/run/id").asText());

      assertThat(full.at("/added/data-files").asInt()).as("%s", full).isGreaterThan(FILES * 3 / 4);
      assertThat(results(spark)).isEqualTo(before).noneMatch(List::isEmpty);
      JsonNode measured =
          await()
              .until(
                  () -> admin.get(table + "/stats").at("/ledger/measured"),
                  now -> now.path("scans-compared").asInt() == QUERIES);
      assertThat(measured.path("files-per-scan-before").asDouble()).isEqualTo(FILES);
      assertThat(measured.path("files-per-scan-after").asDouble()).isBetween(1.0, FILES / 5.0);
      assertThat(admin.get(table + "/advice").hasNonNull("suggestion")).isFalse();
    }
  }

  private List<List<String>> results(Spark spark) {
    return IntStream.range(0, QUERIES)
        .mapToObj(query -> FILTERS.get(query % FILTERS.size()).formatted(50 + 97 * query))
        .map(filter -> spark.sql("SELECT * FROM %s.sales WHERE %s".formatted(namespace, filter)))
        .map(rows -> rows.stream().map(JsonNode::toString).sorted().toList())
        .toList();
  }
}
