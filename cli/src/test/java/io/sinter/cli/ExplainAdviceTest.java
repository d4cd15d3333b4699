package io.sinter.cli;

import static io.sinter.cli.DrawnTable.pick;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cluster.store.Run;
import io.sinter.engine.api.ReasonCode;
import io.sinter.testing.Seeds;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** An explanation leads with what is worst, and whoever does as it says gets further. */
class ExplainAdviceTest extends ServerFixture {
  private static final String FAR_OFF = "0 0 1 1 *";
  private static final Pattern CHANGE =
      Pattern.compile("^(?:Set|Lower|Raise|Widen) ([a-z.-]*[a-z])(?: (to|above) (\\S*\\w))?");

  private Table table;

  static LongStream seeds() {
    return Seeds.range(6, 20);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void followingTheAdviceAlwaysHelps(long seed) {
    Random random = new Random(new Random(seed).nextLong());
    table = DrawnTable.create(direct, name("t"), random);
    hinder(random);

    // Full meets the single files that the run before it has left.
    followToTheEnd(pick(random, "lite", "medium", "full"));
    followToTheEnd("full");
    followToTheEnd(pick(random, "expire", "orphans", "retention", "statistics"));
  }

  @ParameterizedTest
  @CsvSource({
    "medium, sinter.layout, 'zorder(id,gone)', gone",
    "retention, sinter.retention.enabled, true, retention.column",
    "manifests, commit.manifest.target-size-bytes, 8MB, 8MB",
    "expire, gc.enabled, false, gc.enabled=false"
  })
  void workThatCannotRunIsTheHeadline(String type, String property, String value, String cause) {
    table = create("t", 1, "sinter.enabled", "true", "sinter.expire.enabled", "true");
    set(property, value);

    JsonNode explanation = explain();

    assertThat(explanation.path("summary").asText()).contains(type + " is blocked", cause);
    assertThat(job(explanation, type).path("state").asText()).isEqualTo("blocked");
    assertThat(job(explanation, type).path("next-check").isNull()).isTrue();
    assertThat(sinter("explain", "--table", namespace + ".t").succeeded().out())
        .containsPattern(type + " +obstacle .*" + cause);
  }

  @Test
  void restAfterFailuresIsTheHeadlineAndNothingIsCheckedBeforeItsEnd() {
    create("t", 1, "sinter.enabled", "true");
    failFull(9);
    sinter("policy", "set", "--table", namespace + ".t", "full.schedule=0 * * * *").succeeded();

    JsonNode explanation = explain();

    JsonNode full = job(explanation, "full");
    assertThat(explanation.path("summary").asText()).contains("full is blocked", "runs failed");
    assertThat(Instant.parse(full.path("next-check").asText()))
        .isAfter(Instant.parse(full.at("/blocks/0/until").asText()));
  }

  @Test
  void partitionThatCannotShrinkGetsNoAdviceToLowerAKey() {
    create("t", 1, "sinter.full.min-files", "1");

    assertThat(job(explain(), "full").path("blocks").findValuesAsText("rule"))
        .containsExactly("schedule", "no-work");
  }

  @Test
  void intervalThatIsLoweredAsAdvisedLetsLiteStart() {
    table = create("t", 3, "sinter.enabled", "true", "sinter.lite.min-files", "2");
    await().until(() -> job(explain(), "lite").at("/last-run/status").asText().equals("success"));
    SmallFileTables.append(table, 3);
    JsonNode interval =
        await()
            .until(
                () -> job(explain(), "lite").at("/blocks/0"), now -> rule(now).equals("interval"));

    follow(interval, "lite");

    await().until(() -> TableFiles.data(table).size() == 1);
  }

  private void followToTheEnd(String type) {
    JsonNode explanation = explain();
    for (List<JsonNode> blocks = blocks(explanation, type);
        !blocks.isEmpty() && !rule(blocks.get(0)).equals("no-work");
        blocks = blocks(explanation, type)) {
      JsonNode followed = blocks.get(0);
      assertThat(job(explanation, type).path("state").asText().equals("scheduled"))
          .as("%s", explanation)
          .isEqualTo(List.of("window", "budget").contains(rule(followed)));

      if (followed.path("advice").asText().contains("Or start a run by hand")) {
        assertThat(admin.get(path() + "/preview?type=" + type).path("verdict").asText())
            .as("by hand, despite %s", followed)
            .isEqualTo("work");
      }
      follow(followed, type);

      explanation = explain();
      assertThat(blocks(explanation, type))
          .as("after following %s", followed)
          .noneMatch(block -> block.path("reason").equals(followed.path("reason")))
          .noneMatch(
              block -> block.hasNonNull("key") && block.get("key").equals(followed.get("key")));
    }

    assertRunIsAsExplained(explanation, type);
  }

  private void hinder(Random random) {
    if (random.nextInt(3) == 0) {
      // A run that leaves work, and spends a budget.
      Map<String, Object> few = Map.of("type", "lite", "settings", Map.of("max-input-files", "2"));
      admin.ended(admin.post(path() + "/runs", few).expect(202).path("id").asText());
      set("sinter.budget.table", "1KB");
      failFull(random.nextInt(4));
    }
    set("gc.enabled", pick(random, "true", "false"));
    set("sinter.statistics.columns", pick(random, "*", "id,note", "gone"));
    if (random.nextBoolean()) {
      set("sinter.retention.column", pick(random, "day", "shop", "id", "gone"));
      set("sinter.retention.keep", "30d");
    }
    if (random.nextInt(3) == 0) {
      sinter("pause", "--namespace", namespace).succeeded();
    }
  }

  /** Does what the words say, as a person would. */
  private void follow(JsonNode block, String type) {
    String words = block.path(block.hasNonNull("advice") ? "advice" : "reason").asText();
    Matcher change = CHANGE.matcher(words);
    if (change.find()) {
      String key = change.group(1);
      String value =
          change.group(2) == null
              ? key.endsWith("window") ? "always" : FAR_OFF
              : change.group(2).equals("above") ? "1" + change.group(3) : change.group(3);
      sinter("policy", "set", "--table", namespace + ".t", key + "=" + value).succeeded();
    } else if (words.equals("Resume it.")) {
      sinter("resume", "--namespace", namespace).succeeded();
    } else if (words.endsWith("start a run by hand.")) {
      admin.ended(admin.start(name("t"), type));
    } else if (words.contains("set gc.enabled to true")) {
      set("gc.enabled", "true");
    } else if (words.contains("sinter.layout") && words.contains("Name a column that it has")) {
      set("sinter.layout", "zorder(id,day)");
    } else if (words.contains("sinter.statistics.columns") && words.contains("set it to *")) {
      set("sinter.statistics.columns", "*");
    } else if (type.equals("retention") && words.contains("column")) {
      set("sinter.retention.column", "day");
      set("sinter.retention.keep", "30d");
    } else {
      fail("Nothing to follow in " + block);
    }
  }

  private void assertRunIsAsExplained(JsonNode explanation, String type) {
    Map<String, Object> batch = Map.of("type", type, "namespace", List.of(namespace));
    JsonNode run =
        admin.ended(admin.post("/api/v1/runs", batch).expect(202).at("/runs/0/id").asText());
    JsonNode job = job(explanation, type);

    if (job.hasNonNull("work") || type.equals("retention") || type.equals("statistics")) {
      assertThat(run.path("status").asText()).as("%s", run).isEqualTo("success");
    } else {
      assertThat(run.path("code").asText()).as("%s", run).isIn("no-work", "deferred");
    }
  }

  private void failFull(int times) {
    for (int time = 0; time < times; time++) {
      server
          .node()
          .store()
          .runs()
          .end(
              occupy("t"),
              Run.Status.FAILED,
              ReasonCode.ERROR,
              "The disk is full",
              Run.Result.NONE);
    }
  }

  private void set(String property, String value) {
    table.updateProperties().set(property, value).commit();
  }

  private JsonNode explain() {
    return admin.get(path() + "/explain");
  }

  private String path() {
    return TestAdminClient.table(name("t"));
  }

  private static List<JsonNode> blocks(JsonNode explanation, String type) {
    return Stream.of(explanation, job(explanation, type))
        .flatMap(owner -> owner.path("blocks").valueStream())
        .toList();
  }

  private static JsonNode job(JsonNode explanation, String type) {
    return explanation
        .path("types")
        .valueStream()
        .filter(job -> job.path("type").asText().equals(type))
        .findAny()
        .orElseThrow();
  }

  private static String rule(JsonNode block) {
    return block.path("rule").asText();
  }
}
