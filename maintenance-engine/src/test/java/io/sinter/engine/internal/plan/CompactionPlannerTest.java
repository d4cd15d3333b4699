package io.sinter.engine.internal.plan;

import static io.sinter.engine.MetadataOnlyFiles.KB;
import static io.sinter.engine.MetadataOnlyFiles.MB;
import static io.sinter.engine.MetadataOnlyFiles.times;
import static io.sinter.engine.TestWarehouse.BY_PART;
import static io.sinter.engine.TestWarehouse.SCHEMA;
import static io.sinter.engine.api.RunType.FULL;
import static io.sinter.engine.api.RunType.LITE;
import static io.sinter.engine.api.RunType.MEDIUM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.sinter.engine.MetadataOnlyFiles;
import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.Preview;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.engine.internal.storage.FrozenTable;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With a target of 80MB, a fragment is under 10MB and a segment under 60MB. */
class CompactionPlannerTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  private final Table table =
      WAREHOUSE.table(2, SCHEMA, BY_PART, "sinter.target-file-size", "80MB");
  private final MetadataOnlyFiles listed = new MetadataOnlyFiles(table);
  private final Map<String, String> settings = new HashMap<>();
  private Instant now = Instant.now();

  @Test
  void tableWithoutFilesIsSkipped() {
    assertThat(reason(FULL, true)).isEqualTo("The table has no files.");
    assertThat(plan(FULL, true).code()).isEqualTo(ReasonCode.NO_WORK);
  }

  @Test
  void liteTakesFragmentsAndMediumSegmentsTooAndFullEverything() {
    List<DataFile> files =
        listed.append("a", 9 * MB, 10 * MB, 8 * MB, 60 * MB, 9 * MB, 60 * MB - 1, 200 * MB);

    assertThat(inputs(LITE)).isEqualTo(at(files, 0, 2, 4));
    assertThat(inputs(MEDIUM)).isEqualTo(at(files, 0, 1, 2, 4, 5));
    assertThat(inputs(FULL)).isEqualTo(at(files, 0, 1, 2, 3, 4, 5, 6));
  }

  @ParameterizedTest
  @ValueSource(strings = {"budget.table=1GB", "full.window=sat-sun"})
  void fullThatCanBeCutShortGoesOnWhereTheLastOneStopped(String limit) {
    List<DataFile> done = listed.appendNamed("sinter-full-", "a", times(2, 80 * MB));
    List<DataFile> rest = listed.append("a", times(20, 20 * MB));
    listed.deletePositions(done.get(1), 1);
    assertThat(work(FULL, false).partitions().get(0).files()).isEqualTo(22);

    settings.put(limit.split("=", -1)[0], limit.split("=", -1)[1]);

    assertThat(work(FULL, false).groups())
        .flatMap(FileGroup::files)
        .hasSize(rest.size() + 1)
        .doesNotContain(done.get(0).location());
    assertThat(inputs(FULL)).hasSize(22);
  }

  @Test
  void liteLeavesEachFragmentThatOutweighsTheSmallerOnes() {
    List<DataFile> files = listed.append("a", 8 * MB, 2 * MB, 100 * KB, 100 * KB, 150 * KB);

    assertThat(inputs(LITE)).isEqualTo(at(files, 2, 3, 4));
  }

  @Test
  void filesOfDifferentPartitionsAreNeverInOneGroupAndTheGreatestGainComesFirst() {
    listed.append("a", times(3, MB));
    listed.append("b", times(5, MB));
    listed.append("c", MB);

    JobPlan work = work(LITE, true);

    assertThat(work.groups()).map(group -> group.files().size()).containsExactly(5, 3);
    assertThat(work.partitions())
        .containsExactly(
            new Preview.PartitionWork("part=b", 5, 5 * MB, 0, 4),
            new Preview.PartitionWork("part=a", 3, 3 * MB, 0, 2));
  }

  @Test
  void segmentsThatWouldGiveAsManyFilesAreLeft() {
    listed.append("a", 55 * MB, 55 * MB, 55 * MB);

    assertThat(reason(MEDIUM, true)).contains("No files are worth merging");
  }

  @Test
  void mediumRewritesAFileOnceOverATenthOfItIsDeleted() {
    DataFile file = listed.append("a", 80_000_000).get(0);
    listed.deletePositions(file, 80_000);
    assertThat(reason(MEDIUM, true)).contains("No files are worth merging");

    listed.deletePositions(file, 1);

    settings.put("medium.min-files", "50");
    assertThat(work(MEDIUM, false).groups())
        .containsExactly(
            new FileGroup(FileGroup.Kind.REWRITE, List.of(file.location()), 80_000_000));
    assertThat(reason(LITE, true)).contains("No files are worth merging");
  }

  @Test
  void equalityDeleteIsConvertedOnlyForOlderFilesOfItsPartitionThatStay() {
    List<DataFile> older = listed.append("a", 80 * MB, MB, MB);
    listed.append("b", 80 * MB);
    listed.deleteKeys("a", 1);
    listed.append("a", 80 * MB);

    assertThat(work(LITE, true).groups())
        .extracting(FileGroup::kind, FileGroup::files)
        .containsExactly(
            tuple(FileGroup.Kind.MERGE, at(older, 1, 2)),
            tuple(FileGroup.Kind.CONVERT, at(older, 0)));
  }

  @Test
  void minFilesCountsDeleteFilesAndBindsOnlyASchedule() {
    listed.append("a", times(10, KB));

    assertThat(reason(LITE, false))
        .contains("the largest file reduction is 9, and sinter.lite.min-files is 10");
    assertThat(plan(LITE, false).code()).isEqualTo(ReasonCode.BELOW_MIN_FILES);
    assertThat(inputs(LITE)).hasSize(10);

    listed.deleteKeys("a", 1);
    assertThat(work(LITE, false).partitions())
        .map(Preview.PartitionWork::gain)
        .containsExactly(10L);
  }

  @Test
  void minAgeSparesAPartitionUntilItsNewestFileIsOldEnough() {
    listed.append("a", times(20, KB));
    settings.put("lite.min-age", "1h");
    Instant written = Instant.ofEpochMilli(table.currentSnapshot().timestampMillis());

    now = written.plus(Duration.ofMinutes(59));
    assertThat(reason(LITE, false)).contains("in the last 1h (sinter.lite.min-age)");
    assertThat(plan(LITE, false).code()).isEqualTo(ReasonCode.BELOW_MIN_AGE);
    assertThat(inputs(LITE)).hasSize(20);

    now = written.plus(Duration.ofHours(1));
    assertThat(work(LITE, false).groups()).hasSize(1);
  }

  @Test
  void anotherCompactorsOutputDoesNotMakeAPartitionYoung() {
    DataFile input = listed.append("a", times(20, KB)).get(0);
    long written = table.currentSnapshot().timestampMillis();
    await().pollInterval(Duration.ofMillis(1)).until(() -> System.currentTimeMillis() > written);
    DataFile output = DataFiles.builder(BY_PART).copy(input).withPath("/merged.parquet").build();
    table.newRewrite().deleteFile(input).addFile(output).commit();
    settings.put("lite.min-age", "1h");
    now = Instant.ofEpochMilli(written).plus(Duration.ofHours(1));

    assertThat(work(LITE, false).groups()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"lite", "medium", "full"})
  void maxInputFilesHoldsAcrossPartitions(RunType type) {
    listed.append("a", times(6, MB));
    listed.append("b", times(7, MB));
    settings.put("max-input-files", "10");

    assertThat(work(type, true).groups()).map(group -> group.files().size()).containsExactly(7, 3);
  }

  @Test
  void limitThatAllowsNoGainIsNamed() {
    listed.append("a", times(6, MB));
    settings.put("max-input-files", "1");

    assertThat(reason(LITE, true)).contains("sinter.max-input-files");
    assertThat(plan(LITE, true).code()).isEqualTo(ReasonCode.INPUT_LIMIT);
  }

  @Test
  void largePartitionIsCutIntoGroupsInArrivalOrderWithNoSmallRemainder() {
    List<DataFile> files = new ArrayList<>(listed.append("a", times(40, 8 * MB)));
    files.addAll(listed.append("a", times(45, 8 * MB)));

    assertThat(work(LITE, true).groups())
        .map(group -> group.files().size())
        .containsExactly(40, 45);
    assertThat(inputs(LITE)).isEqualTo(files.stream().map(DataFile::location).toList());
  }

  @Test
  void onlyFullMovesFilesIntoTheCurrentSpec() {
    listed.append("a", 80 * MB);
    listed.append("b", 80 * MB);
    table.updateSpec().removeField("part").commit();

    assertThat(reason(MEDIUM, true)).contains("No files are worth merging");
    assertThat(work(FULL, false).groups())
        .extracting(FileGroup::kind, FileGroup::bytes)
        .containsExactly(tuple(FileGroup.Kind.REPARTITION, 160 * MB));
  }

  @Test
  void encryptedFileKeepsItsPartitionOutAndIsNamed() {
    DataFile plain = listed.append("a", times(3, MB)).get(0);
    listed.append("b", times(3, MB));
    table
        .newAppend()
        .appendFile(
            DataFiles.builder(BY_PART)
                .copy(plain)
                .withPath("/secret.parquet")
                .withEncryptionKeyMetadata(ByteBuffer.allocate(4))
                .build())
        .commit();

    JobPlan work = work(FULL, true);

    assertThat(work.partitions()).map(Preview.PartitionWork::partition).containsExactly("part=b");
    assertThat(work.warnings()).singleElement().asString().contains("/secret.parquet is encrypted");
  }

  @Test
  void columnThatCannotBeRewrittenSkipsTheTableAndIsNamed() {
    listed.append("a", times(3, MB));
    table.updateProperties().set("format-version", "3").commit();
    table.updateSchema().addColumn("shape", Types.GeometryType.crs84()).commit();

    assertThat(reason(LITE, true)).contains("The column shape has the type geometry");
    assertThat(plan(LITE, true).code()).isEqualTo(ReasonCode.UNSUPPORTED);
  }

  private JobPlan plan(RunType type, boolean byPerson) {
    Policy policy =
        Policy.of(
            List.of(
                new PolicyLayer("the table", table.properties()),
                PolicyLayer.ofSettings("the test", settings)));
    return CompactionPlanner.preview(
        new SnapshotFilesCache().ofHead(FrozenTable.of(table)),
        new JobRequest(type, policy, byPerson),
        now);
  }

  private JobPlan work(RunType type, boolean byPerson) {
    JobPlan plan = plan(type, byPerson);
    assertThat(plan.verdict()).isEqualTo(Preview.Verdict.WORK);
    return plan;
  }

  private String reason(RunType type, boolean byPerson) {
    JobPlan plan = plan(type, byPerson);
    assertThat(plan.verdict()).isEqualTo(Preview.Verdict.NOTHING);
    return plan.summary();
  }

  private List<String> inputs(RunType type) {
    return work(type, true).groups().stream().flatMap(group -> group.files().stream()).toList();
  }

  private static List<String> at(List<DataFile> files, int... indexes) {
    return IntStream.of(indexes).mapToObj(index -> files.get(index).location()).toList();
  }
}
