package io.sinter.cluster.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.cluster.catalog.TableOrNamespace;
import io.sinter.cluster.store.CostCounters;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SavingsCsvTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          orders      | "orders"
          注文        | "注文"
          marketing   | "marketing"
          a,"b"       | "a,""b""\"
          =SUM(A1:A9) | "'=SUM(A1:A9)"
          +1          | "'+1"
          -1          | "'-1"
          @x          | "'@x"
          ` =1`       | "' =1"
          a;=1        | "a;'=1"
          007         | "'007"
          2024-01     | "'2024-01"
          Mar1        | "'Mar1"
          TRUE        | "'TRUE"
          """)
  void nameStaysTextInASpreadsheet(String name, String cell) {
    assertThat(lines(name, Map.of()).get(1)).startsWith("\"lake\"," + cell + "," + cell + ",0,");
  }

  @Test
  void lineBreaksAndEscapesInANameAreSpeltOut() {
    assertThat(lines("a\r\n=1\t\u001b", Map.of()))
        .hasSize(2)
        .last()
        .asString()
        .contains("\"a\\u000d\\u000a=1\\u0009\\u001b\"");
  }

  @Test
  void figuresArePlainNumbersUnderHeadingsThatTellTheirKind() {
    List<String> lines =
        lines("t", Map.of(CostCounters.CPU_MICROS, 12_345_678_901_000L, "opens-saved", -3L));

    assertThat(lines.get(0))
        .matches("\uFEFFcatalog,namespace,table(,measured-[a-z-]+){13}(,estimated-[a-z-]+){2}");
    assertThat(lines.get(1)).endsWith("\"t\",0,0,0,0,0,12345678.901,0,0,0,,,,,-3,0");
  }

  private static List<String> lines(String name, Map<String, Long> counters) {
    TableOrNamespace place = new TableOrNamespace("lake", List.of(name), name);
    SavingsAccount account = SavingsAccount.of(counters);
    List<SavingsReport.Entry> entries = List.of(new SavingsReport.Entry(place, account));
    return SavingsCsv.of(new SavingsReport(entries, 1, null, account, List.of())).lines().toList();
  }
}
