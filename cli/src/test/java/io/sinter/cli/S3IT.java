package io.sinter.cli;

import static io.sinter.cli.S3Fixture.name;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import io.sinter.testing.outside.Python;
import io.sinter.testing.outside.S3FaultProxy;
import io.sinter.testing.outside.S3FaultProxy.Fault;
import io.sinter.testing.outside.S3Server;
import io.sinter.testing.outside.VendingCatalog.Delegation;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import software.amazon.awssdk.core.sync.RequestBody;

/** The packaged server on MinIO, with each way of getting access. */
@Timeout(300)
class S3IT {
  private static final Duration LIFETIME = Duration.ofMillis(1500);
  private static final String[] CLEANING = {
    "sinter.delete-delay", "0s",
    "sinter.expire.older-than", "0s",
    "sinter.orphans.older-than", "1ms",
    "sinter.publish.max-wait", "0s"
  };

  private static S3Fixture lake;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    lake = new S3Fixture(folder);
  }

  @AfterEach
  void calm() {
    lake.front.faults(request -> Fault.RELAYED);
    lake.front.delay(Duration.ZERO);
    lake.catalog.lifetime(Duration.ofMinutes(15));
  }

  @AfterAll
  static void stop() throws IOException {
    lake.close();
  }

  @Test
  void commitOfPyIcebergSetsOffACompactionThatItCanRead(@TempDir Path folder) {
    TableIdentifier name = name(Delegation.VENDED, "python");
    Table table =
        SmallFileTables.create(
            lake.client, name, 3, "sinter.enabled", "true", "sinter.lite.min-files", "3");

    assertThat(appendByPyIceberg(folder, name, 3)).isEqualTo("[0, 1, 2, 3]");
    await().atMost(Duration.ofMinutes(1)).until(() -> TableFiles.data(table).size() == 1);

    assertThat(appendByPyIceberg(folder, name, 4)).isEqualTo("[0, 1, 2, 3, 4]");
  }

  @ParameterizedTest
  @EnumSource(names = {"NONE", "VENDED", "SIGNED"})
  void staleCommitIsRebasedAndCleanupLeavesOnlyWhatIsNeeded(Delegation delegation) {
    TableIdentifier name = name(delegation, "orders");
    Table table = SmallFileTables.create(lake.client, name, 5, CLEANING);
    new TableWriter(table).deleteKeys(List.of(new TableWriter(table).row(0L)), "id");
    table
        .updateProperties()
        .set("sinter.enabled", "true")
        .set("sinter.lite.on-commit", "false")
        .commit();
    Runnable update =
        StaleCommits.commit(
            table,
            new TableWriter(table)
                .stageUpdate(row -> row.id() == 1, row -> row.setField("id", 11L)));

    lake.run(name, "full", "success");
    update.run();

    assertThat(lake.admin.describe(name).at("/protection/commits-rebased").asInt()).isOne();
    assertThat(TableFiles.data(table)).hasSize(2);
    assertThat(Rows.ids(table)).containsExactly(2L, 3L, 4L, 11L);

    // Cut at its "#", this name is that of a live file.
    String twin = put(TableFiles.data(table).get(0).location() + "#copy");
    put(table.location() + "/data/orphan.parquet");
    lake.front.drain();
    lake.run(name, "expire", "success");
    lake.run(name, "orphans", "success");

    Set<String> needed = TableFiles.reachable(table);
    assertThat(table.snapshots()).hasSize(1);
    assertThat(lake.s3.list(table.location()))
        .containsAll(needed)
        .filteredOn(file -> !needed.contains(file) && !file.matches(".*\\.(metadata.json|rowmap)"))
        .containsExactly(twin);
    assertThat(lake.front.drain())
        .extracting(seen -> seen.request().line())
        .anyMatch(line -> line.startsWith("POST /lake?delete"))
        .noneMatch(line -> line.startsWith("DELETE") && line.contains(".parquet"));
    assertThat(Rows.ids(table)).containsExactly(2L, 3L, 4L, 11L);
  }

  @ParameterizedTest
  @EnumSource(names = {"VENDED", "UNDATED"})
  void runOutlastsItsCredentialsSeveralTimes(Delegation delegation) {
    TableIdentifier name = name(delegation, "slow");
    Table table = lake.large(name, 11);
    List<Map<String, Object>> rows = Rows.of(table);
    lake.catalog.lifetime(LIFETIME);
    lake.front.delay(LIFETIME.dividedBy(3));
    lake.front.drain();

    Instant start = Instant.now();
    JsonNode run = lake.run(name, "full", "success");

    assertThat(Duration.between(start, Instant.now())).isGreaterThan(LIFETIME.multipliedBy(4));
    assertThat(run.path("attempt").asInt()).isOne();
    List<S3FaultProxy.RecordedRequest> requests = lake.front.drain();
    assertThat(
            requests.stream()
                .filter(seen -> seen.fate() == Fault.RELAYED)
                .filter(seen -> seen.request().line().matches(".*\\?.*upload.*"))
                .map(seen -> seen.request().token())
                .distinct())
        .as("the tokens of one multipart upload")
        .hasSizeGreaterThan(1);
    if (delegation == Delegation.UNDATED) {
      assertThat(requests).anyMatch(seen -> seen.fate() == Fault.EXPIRED);
    }
    assertThat(TableFiles.data(table)).hasSize(1);
    assertThat(Rows.of(table).equals(rows)).as("the rows are the same").isTrue();
  }

  @Test
  void signedUploadInPartsSurvivesABrokenRead() {
    TableIdentifier name = name(Delegation.SIGNED, "large");
    Table table = lake.large(name, 9);
    List<Map<String, Object>> rows = Rows.of(table);
    AtomicBoolean cut = new AtomicBoolean();
    lake.front.faults(
        request ->
            request.line().matches("GET .*/signed/large/data/.*") && !cut.getAndSet(true)
                ? Fault.CUT
                : Fault.RELAYED);

    lake.run(name, "full", "success");

    assertThat(cut).isTrue();
    assertThat(lake.front.drain())
        .anyMatch(seen -> seen.request().line().matches("PUT .*/signed/large/.*partNumber=2.*"));
    assertThat(Rows.of(table).equals(rows)).as("the rows are the same").isTrue();
  }

  @Test
  void deniedFileIsNotTakenForAMissingOne() {
    TableIdentifier name = name(Delegation.VENDED, "denied");
    Table table = SmallFileTables.create(lake.client, name, 2, CLEANING);
    String oldList = table.currentSnapshot().manifestListLocation();
    SmallFileTables.append(table, 1);
    String data = TableFiles.data(table).get(0).location();
    put(table.location() + "/data/orphan.parquet");
    List<String> before = lake.s3.list(table.location());
    lake.front.faults(
        request ->
            Stream.of(oldList, data).map(S3Server::key).anyMatch(request.line()::contains)
                ? Fault.DENIED
                : Fault.RELAYED);

    // Expiry would go on without a manifest list that is missing.
    for (String type : List.of("full", "expire", "orphans")) {
      assertThat(lake.run(name, type, "failed").path("reason").asText())
          .contains("Storage denies", type.equals("full") ? data : oldList);
    }

    assertThat(lake.s3.list(table.location())).containsAll(before);
    assertThat(problems(name)).hasSize(2).allMatch(text -> text.startsWith("cannot be read"));
    calm();
    table.io().deleteFile(oldList);
    table.io().deleteFile(data);
    assertThat(problems(name)).containsExactly("is missing", "is missing");
  }

  private static List<String> problems(TableIdentifier name) {
    return lake.admin
        .get(TestAdminClient.table(name) + "/verify")
        .path("problems")
        .findValuesAsText("problem");
  }

  private static String put(String location) {
    lake.s3
        .client()
        .putObject(
            request -> request.bucket(S3Server.BUCKET).key(S3Server.key(location)),
            RequestBody.fromString("stray"));
    return location;
  }

  private static String appendByPyIceberg(Path folder, TableIdentifier name, long id) {
    Stream<String> properties =
        lake.s3.properties(lake.s3.uri()).entrySet().stream().map(Object::toString);
    return Python.run(
        folder,
        "s3_client.py",
        Stream.concat(Stream.of(lake.server.catalogUri(), name, id), properties).toArray());
  }
}
