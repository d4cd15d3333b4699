package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sinter.cli.terminal.Exit;
import io.sinter.cluster.api.JobList;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.member.SharedMap;
import io.sinter.cluster.store.Run;
import io.sinter.engine.internal.storage.Json;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommandsTest extends ServerFixture {
  private static final String[] ENABLED = {
    "sinter.enabled", "true", "sinter.lite.on-commit", "false", "sinter.lite.min-files", "1"
  };

  @Test
  void tablesShowsHealthAndWhatStandsInTheWay() {
    create("orders", 3);
    create("typo", 1, "sinter.enabled", "\u001b[2Jsure");

    String out = sinter("tables", "--namespace", namespace).succeeded().out();

    assertThat(out)
        .containsPattern("default +" + namespace + ".orders +92 +no +3 +0 ")
        .contains("sinter.enabled", "\\u001b[2Jsure")
        .doesNotContain("\u001b");
    assertThat(
            sinter("tables", "--namespace", namespace, "-o", "JSON")
                .json()
                .path("tables")
                .findValuesAsText("name"))
        .containsExactly("orders", "typo");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void compactOnlyPreviewsUntilForced(boolean withServer) {
    Table orders = create("v1.2", 5);
    String[] compact = {
      "compact",
      "--table",
      namespace + ".`v1.2`",
      "--max-input-files",
      "4",
      "--target-file-size",
      "64 MiB"
    };

    assertThat(run(withServer, compact).succeeded().out())
        .contains("64MB", "--force")
        .containsPattern("\\(whole table\\) +4 ");
    assertThat(TableFiles.data(orders)).hasSize(5);

    CommandResult forced = run(withServer, compact, "--force").succeeded();
    assertThat(forced.out()).contains("success. Removed 4 data files");
    assertThat(forced.err().contains("ordinary guarantees")).isEqualTo(!withServer);
    assertThat(TableFiles.data(orders)).hasSize(2);
    assertThat(Rows.ids(orders)).isEqualTo(SmallFileTables.ids(5));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void triggerRunsEveryEnabledTableAndReportsTheRest(boolean withServer) {
    Table on = create("on", 3, ENABLED);
    Table off = create("off", 3);

    CommandResult outcome =
        run(
                withServer,
                new String[] {
                  "trigger", "--namespace", namespace, "--type", "lite,Medium", "--wait"
                })
            .succeeded();

    assertThat(outcome.out())
        .containsPattern("\\.on: medium run .*: success")
        .contains(".off: left out. It is not enabled.");
    assertThat(outcome.err()).contains("lite is left out");
    assertThat(TableFiles.data(on)).hasSize(1);
    assertThat(TableFiles.data(off)).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void exitCodesTellFailuresApart(boolean withServer) {
    Table broken = create("broken", 2);
    broken.io().deleteFile(TableFiles.data(broken).get(0).location());
    create("busy", 2);
    Run other = occupy("busy");
    String[] trigger = {"trigger", "--wait", "--table"};

    CommandResult failed = run(withServer, trigger, namespace + ".broken");
    assertThat(failed.exit()).isEqualTo(Exit.FAILED.code());
    assertThat(failed.out()).contains("failed", ".parquet");
    CommandResult busy = runWithStoreIn("data", withServer, trigger, namespace + ".busy");
    assertThat(busy.exit()).isEqualTo(Exit.CONFLICT.code());
    assertThat(busy.err()).contains(other.id());
    run(withServer, trigger, namespace + ".absent").refused(Exit.NOT_FOUND, "absent");
    run(withServer, trigger, "orders").refused(Exit.BAD_INPUT, "no namespace");
    run(
            withServer,
            new String[] {
              "compact", "--force", "--table", namespace + ".broken", "--target-file-size", "128"
            })
        .refused(Exit.BAD_INPUT, "target-file-size", "128MB");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void jobsListsEachTypeWithItsDescription(boolean withServer) {
    String[] jobs = {"jobs"};

    String out = run(withServer, jobs).succeeded().out();

    for (JobList.Job job : JobList.registered().jobs()) {
      assertThat(out)
          .containsPattern("(?m)^" + job.type() + " +" + Pattern.quote(job.description()));
    }
    assertThat(Json.read(run(withServer, jobs, "-o", "json").succeeded().out(), JobList.class))
        .isEqualTo(JobList.registered());
  }

  @Test
  void unknownTypeIsRejectedWithTheKnownOnes() {
    sinter("history", "--type", "heavy").refused(Exit.BAD_INPUT, "heavy", "medium", "orphans");
    sinter("history", "--type", "").refused(Exit.BAD_INPUT, "sinter jobs");
    sinter("candidates", "--type", "heavy").refused(Exit.BAD_INPUT, "heavy", "medium");
    sinter("compact", "--table", "a.b", "--type", "heavy")
        .refused(Exit.BAD_INPUT, "heavy", "medium");
    run(false, new String[] {"trigger", "--type", "lite,heavy"})
        .refused(Exit.BAD_INPUT, "heavy", "orphans");
  }

  @Test
  void triggerWithoutWaitGivesTheRealRunId() {
    create("orders", 2);

    String id =
        sinter("trigger", "--table", namespace + ".orders", "-o", "json")
            .json()
            .at("/runs/0/id")
            .asText();

    assertThat(admin.ended(id).path("status").asText()).isEqualTo("success");
  }

  @Test
  void waitEndsAtItsTimeoutAndTheRunGoesOn() {
    TableId id = TableId.of("default", create("orders", 2));
    CommandResult outcome;
    try (SharedMap.Lock lock =
        server
            .node()
            .cluster()
            .map("table-locks", String.class)
            .lock(id, Duration.ZERO, Duration.ofMinutes(1))
            .orElseThrow()) {
      outcome =
          sinter("trigger", "--table", namespace + ".orders", "--wait", "--wait-timeout", "100ms");
    }

    assertThat(outcome.exit()).isEqualTo(Exit.TIMED_OUT.code());
    await().until(() -> admin.describe(name("orders")).path("data-files").asInt() == 1);
  }

  @Test
  void wrongServerOrTokenIsNamed() {
    String url = server.adminUri().toString();

    CommandResult.of(Map.of("SINTER_URL", url + "/", "SINTER_TOKEN", READ_TOKEN + "\n"), "tables")
        .succeeded();
    CommandResult.of(Map.of("SINTER_URL", url), "tables").refused(Exit.DENIED, "SINTER_TOKEN");
    sinter("trigger", "--token", READ_TOKEN).refused(Exit.DENIED, "admin token");
    sinter("tables", "--url", server.catalogUri().toString())
        .refused(Exit.UNREACHABLE, "not Sinter's admin port");
    sinter("tables", "--url", "localhost:8182").refused(Exit.BAD_INPUT, "http://HOST:PORT");
  }

  @Test
  void badArgumentsGetOneLine() {
    sinter("tabels").refused(Exit.BAD_INPUT, "tabels", "sinter --help");
    sinter("compact").refused(Exit.BAD_INPUT, "--table");
    sinter("compact", "--table", "a..b").refused(Exit.BAD_INPUT, "\"a..b\" is not a name");
    sinter("compact", "--table", "a.b", "--force", "--dry-run").refused(Exit.BAD_INPUT, "not both");
    sinter("trigger", "--type", "heavy").refused(Exit.BAD_INPUT, "heavy", "medium");
    sinter("trigger", "--wait-timeout", "5").refused(Exit.BAD_INPUT, "not a duration");
    sinter("trigger", "--store", "jdbc:sqlite:x").refused(Exit.BAD_INPUT, "--catalog-uri");
  }

  @Test
  @Tag("slow")
  void demoShowsRecoveryAndChecksEveryRow() {
    String out =
        sinter("demo", "--duration", "2s", "--port", "0", "--admin-port", "0").succeeded().out();

    assertThat(out)
        .contains(
            "PyIceberg",
            "spark.sql.catalog.sinter.uri",
            "lite on demo.events",
            "lite on demo.accounts")
        .containsPattern("Console +http://127.0.0.1:\\d+/#token=\\S{20,}")
        .containsPattern("/readable on demo.accounts: \\d+ rows and 0 equality delete files")
        .containsPattern("demo.events: all \\d{3,} rows match")
        .containsPattern("demo.accounts: all \\d{3,} rows match");
    Matcher folder = Pattern.compile("--data-dir (\\S+)").matcher(out);
    assertThat(folder.find()).isTrue();
    assertThat(Path.of(folder.group(1))).doesNotExist();
  }

  /** Alone it has its own store: the server's clock is ahead, and would find its lease lapsed. */
  private CommandResult run(boolean withServer, String[] command, String... more) {
    return runWithStoreIn("alone", withServer, command, more);
  }

  private CommandResult runWithStoreIn(
      String dataDir, boolean withServer, String[] command, String... more) {
    String[] where =
        withServer
            ? new String[0]
            : new String[] {
              "--catalog-uri",
              upstream.uri().toString(),
              "--data-dir",
              folder.resolve(dataDir).toString()
            };
    return sinter(Stream.of(command, more, where).flatMap(Arrays::stream).toArray(String[]::new));
  }
}
