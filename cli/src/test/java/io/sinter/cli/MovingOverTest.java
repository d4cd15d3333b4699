package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.actions.BinPackRewriteFilePlanner;
import org.apache.iceberg.actions.RewriteDataFiles;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

/** The page that sets other tools' options beside Sinter's. */
class MovingOverTest extends ServerFixture {
  private static final Path PAGE = Path.of("../docs/moving-over.md");

  @Test
  void itsCommandsRunAndKeepTheRows() throws IOException {
    namespace = "sales";
    client.createNamespace(Namespace.of(namespace));
    Table table =
        client.createTable(
            name("orders"),
            new Schema(
                Types.NestedField.required(1, "id", Types.LongType.get()),
                Types.NestedField.optional(2, "ts", Types.TimestampType.withZone())));
    TableWriter writer = new TableWriter(table);
    for (long id = 0; id < 4; id++) {
      writer.append(writer.row(id, OffsetDateTime.now(ZoneOffset.UTC).minusDays(id < 2 ? 30 : 1)));
    }
    List<String> commands =
        Files.readAllLines(PAGE).stream().filter(line -> line.startsWith("sinter ")).toList();

    for (String command : commands) {
      sinter(
              find("\"([^\"]*)\"|\\S+", command).stream()
                  .skip(1)
                  .map(word -> word.replace("\"", ""))
                  .toArray(String[]::new))
          .succeeded();
    }

    assertThat(Rows.ids(table)).containsExactly(0L, 1L, 2L, 3L);
    assertThat(TableFiles.data(table)).hasSize(3);
    assertThat(table.statisticsFiles()).hasSize(1);
  }

  @Test
  void everyCounterpartExists() throws IOException {
    List<String> names =
        Files.readAllLines(PAGE).stream()
            .filter(line -> line.startsWith("| "))
            .flatMap(line -> find("`[^`]+`", line.split("\\|")[2]).stream())
            .map(code -> code.replace("`", ""))
            .toList();
    String allHelp =
        Stream.of("compact", "expire", "orphans", "statistics")
            .map(command -> sinter(command, "--help").succeeded().out())
            .collect(Collectors.joining());

    assertThat(names).hasSizeGreaterThan(50);
    for (String name : names) {
      String[] words = name.split(" ");
      if (words[0].equals("sinter")) {
        assertThat(sinter(words[1], "--help").succeeded().out()).contains("sinter " + words[1]);
      } else if (name.startsWith("--")) {
        assertThat(allHelp).containsPattern(words[0] + "\\b");
      } else {
        assertThat(PolicyKeys.named(name)).as(name).isPresent();
      }
    }
  }

  @Test
  void itHasEveryOptionOfIcebergsRewrite() throws IOException, IllegalAccessException {
    String page = Files.readString(PAGE);
    for (Class<?> type : List.of(RewriteDataFiles.class, BinPackRewriteFilePlanner.class)) {
      for (Field field : type.getFields()) {
        if (field.get(null) instanceof String option && !field.getName().endsWith("_DEFAULT")) {
          assertThat(page).contains("`" + option + "`");
        }
      }
    }
  }

  private static List<String> find(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(MatchResult::group).toList();
  }
}
