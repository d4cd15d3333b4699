package io.sinter.cli;

import static io.sinter.cli.DrawnTable.pick;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.Rows;
import io.sinter.testing.Seeds;
import io.sinter.testing.TableFiles;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Candidates, the preview, the explanation and the run that follows must agree, whatever the table,
 * its policy and the pauses. Iceberg's own reading of the table says what a run did.
 */
class AgreementTest extends ServerFixture {
  private Map<String, Object> pause;
  private Table table;
  private String type;

  static LongStream seeds() {
    return Seeds.range(8, 30);
  }

  @AfterEach
  void resume() {
    if (pause != null) {
      admin.post("/api/v1/resume", pause).expect(200);
      pause = null;
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void whatIsSaidIsWhatRunsDo(long seed) {
    Random random = new Random(new Random(seed).nextLong());
    table = DrawnTable.create(direct, name("t"), random);
    List<Long> ids = Rows.ids(table);
    // A later round meets what the earlier ones have left.
    for (int round = 0; round < 3; round++) {
      type = pick(random, "lite", "medium", "full");
      boolean paused = drawPause(random);
      JsonNode explanation = admin.get(TestAdminClient.table(name("t")) + "/explain");
      JsonNode job = explanation.at("/types/" + List.of("lite", "medium", "full").indexOf(type));
      List<JsonNode> rows =
          admin
              .get("/api/v1/candidates?namespace=%s&type=%s".formatted(namespace, type))
              .path("candidates")
              .valueStream()
              .toList();

      assertExplanationAddsUpTheRows(job, rows);
      assertThat(rows).allMatch(row -> row.path("paused").asBoolean() == paused);
      assertThat(explanation.path("summary").asText().contains("is paused")).isEqualTo(paused);
      if (paused) {
        assertNothingRuns(job);
      } else if (random.nextInt(3) < rows.size()) {
        assertRowIsRunAlone(rows.get(random.nextInt(rows.size())));
      } else if (random.nextBoolean()) {
        assertManualRunIsAsPreviewed();
      } else {
        assertUnaskedRunIsAsExplained(explanation, job, rows);
      }
      resume();
    }
    assertThat(Rows.ids(table)).isEqualTo(ids);
  }

  /** Whether the pause that it draws stops the table's runs. */
  private boolean drawPause(Random random) {
    int draw = random.nextInt(12);
    List<String> levels = List.of(namespace);
    pause =
        switch (draw) {
          case 0 -> Map.of();
          case 1 -> Map.of("catalog", "default");
          case 2 -> Map.of("namespace", levels);
          case 3 -> Map.of("namespace", levels, "name", "t");
          case 4 -> Map.of("namespace", levels, "deletes", true);
          default -> null;
        };
    if (pause != null) {
      admin.post("/api/v1/pause", pause).expect(200);
    }
    return draw < 4;
  }

  private static void assertExplanationAddsUpTheRows(JsonNode job, List<JsonNode> rows) {
    assertThat(job.at("/work/partitions").asInt()).as("%s", job).isEqualTo(rows.size());
    for (String figure : List.of("files", "bytes", "delete-files", "gain")) {
      assertThat(job.path("work").path(figure).asLong())
          .isEqualTo(rows.stream().mapToLong(row -> row.path(figure).asLong()).sum());
    }
  }

  private void assertNothingRuns(JsonNode job) {
    long head = table.currentSnapshot().snapshotId();
    JsonNode preview = preview(Map.of());
    JsonNode run = start(Map.of());

    assertThat(job.path("state").asText()).isIn("blocked", "off");
    assertThat(job.path("next-check").isNull()).isTrue();
    assertThat(admin.get("/api/v1/status?namespace=" + namespace).findValues("next-run"))
        .allMatch(JsonNode::isNull);
    assertThat(preview.path("verdict").asText()).isEqualTo("nothing");
    assertThat(run.path("status").asText()).isEqualTo("skipped");
    assertThat(List.of(preview, run)).allMatch(one -> one.path("code").asText().equals("paused"));
    assertThat(preview.path("summary").asText()).startsWith(run.path("reason").asText());
    table.refresh();
    assertThat(table.currentSnapshot().snapshotId()).isEqualTo(head);
  }

  private void assertRowIsRunAlone(JsonNode row) {
    Map<String, String> settings = Map.of("candidate", row.path("partition-label").asText());
    JsonNode preview = preview(settings);
    JsonNode partitions = preview.path("partitions");

    assertThat(partitions).hasSize(1);
    partitions.get(0).forEachEntry((key, value) -> assertThat(row.path(key)).isEqualTo(value));
    List<DataFile> before = TableFiles.data(table);
    assertDid(before, start(settings), List.of(row), preview);
  }

  private void assertManualRunIsAsPreviewed() {
    JsonNode preview = preview(Map.of());
    List<DataFile> before = TableFiles.data(table);

    JsonNode run =
        assertDid(
            before, start(Map.of()), preview.path("partitions").valueStream().toList(), preview);

    assertThat(run.path("code")).isEqualTo(preview.path("code"));
  }

  /** A batch obeys every rule that a schedule does, but needs no schedule. */
  private void assertUnaskedRunIsAsExplained(
      JsonNode explanation, JsonNode job, List<JsonNode> rows) {
    List<DataFile> before = TableFiles.data(table);
    JsonNode preview = preview(Map.of());
    JsonNode batch =
        admin
            .post("/api/v1/runs", Map.of("type", type, "namespace", List.of(namespace)))
            .expect(202);
    List<String> rules = job.path("blocks").findValuesAsText("rule");

    assertThat(batch.path("runs").isEmpty()).isEqualTo(!explanation.path("blocks").isEmpty());
    if (!batch.path("runs").isEmpty()) {
      boolean deferred = rules.contains("window");
      assertThat(batch.path("warnings").toString().contains("window")).isEqualTo(deferred);
      JsonNode run = assertDid(before, batch.at("/runs/0"), deferred ? List.of() : rows, preview);
      if (run.hasNonNull("reason")) {
        assertThat(job.path("blocks").findValuesAsText("reason"))
            .anyMatch(run.path("reason").asText()::endsWith);
      }
    }
  }

  private JsonNode assertDid(
      List<DataFile> before, JsonNode started, List<JsonNode> promised, JsonNode preview) {
    JsonNode run = admin.ended(started.path("id").asText());
    Set<String> after = TableFiles.locations(TableFiles.data(table));
    Map<String, Long> replaced =
        before.stream()
            .filter(file -> !after.contains(file.location()))
            .collect(
                groupingBy(file -> table.spec().partitionToPath(file.partition()), counting()));
    // A drawn table has one equality delete at most, and that matches in one file.
    boolean warned = preview.path("summary").asText().contains("turn out to be heavily deleted");

    assertThat(run.path("status").asText())
        .as("%s after %s", run, promised)
        .isEqualTo(promised.isEmpty() ? "skipped" : "success");
    for (JsonNode part : promised) {
      long files = part.path("files").asLong();
      long unknown = warned ? Math.min(1, part.path("delete-files").asLong()) : 0;
      assertThat(requireNonNullElse(replaced.remove(part.path("partition").asText()), 0L))
          .as("%s after %s", run, part)
          .isBetween(files, files + unknown);
    }
    assertThat(replaced).as("%s after %s", run, promised).isEmpty();
    return run;
  }

  private JsonNode preview(Map<String, String> settings) {
    StringBuilder query = new StringBuilder("/preview?type=" + type);
    settings.forEach(
        (key, value) -> query.append("&set=").append(URLEncoder.encode(key + "=" + value, UTF_8)));
    return admin.get(TestAdminClient.table(name("t")) + query);
  }

  private JsonNode start(Map<String, String> settings) {
    return admin
        .post(
            TestAdminClient.table(name("t")) + "/runs", Map.of("type", type, "settings", settings))
        .expect(202);
  }
}
