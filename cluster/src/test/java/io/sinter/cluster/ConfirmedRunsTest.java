package io.sinter.cluster;

import static io.sinter.engine.api.RunType.EXPIRE;
import static io.sinter.engine.api.RunType.FULL;
import static io.sinter.engine.api.RunType.ORPHANS;
import static io.sinter.engine.api.RunType.RETENTION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.execute.PlanConfirmation;
import io.sinter.cluster.execute.PlanException;
import io.sinter.cluster.schedule.JobRequests;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.RunLogs;
import io.sinter.cluster.store.SavedPlan;
import io.sinter.cluster.store.Store;
import io.sinter.engine.api.Preview;
import io.sinter.engine.api.RunType;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.ownership.DeletionQueue;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import io.sinter.testing.outside.TestStores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ExpireSnapshots.CleanupLevel;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a run under a plan removes, once the table or the time has moved on from its preview. */
class ConfirmedRunsTest extends NodeFixture {
  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "day", Types.DateType.get()),
          Types.NestedField.optional(3, "other", Types.DateType.get()));
  private static final Map<String, String> AT_ONCE =
      Map.of("expire.older-than", "0s", "orphans.older-than", "1d", "delete-delay", "0s");

  private Table table;
  private TableId id;
  private TableWriter writer;
  private JobPlan shown;

  @BeforeEach
  void createTable() {
    client.createNamespace(Namespace.of("sales"));
    table = client.createTable(name("t").identifier(), SCHEMA);
    table
        .updateProperties()
        .set("sinter.retention.column", "day")
        .set("sinter.retention.keep", "10d")
        .commit();
    id = TableId.of(CATALOG, table);
    writer = new TableWriter(table);
    writer.append(
        writer.row(0L, daysAgo(0)), writer.row(1L, daysAgo(10)), writer.row(2L, daysAgo(11)));
    writer.append(writer.row(3L, daysAgo(50)));
  }

  @Test
  void cutOffStaysPutAtMidnightAndLateRowsStay() {
    clock.advance(Duration.ofHours(23));
    String plan = preview(RETENTION, Map.of());
    clock.advance(Duration.ofHours(2));
    writer.append(writer.row(4L, daysAgo(50)));

    Run run = confirm(plan);

    assertThat(Rows.ids(table)).containsExactly(0L, 1L, 4L);
    assertThat(run.result().counts()).isEqualTo(shown.counts());
    assertThat(log(run)).contains("Leaving 1 old row");
  }

  @Test
  void retentionSettingsOfTheTableThatChangeRefuseThePlan() {
    String plan = preview(RETENTION, Map.of());

    for (Map.Entry<String, String> change :
        List.of(Map.entry("keep", "1d"), Map.entry("column", "other"))) {
      table
          .updateProperties()
          .set("sinter.retention.keep", "10d")
          .set("sinter.retention." + change.getKey(), change.getValue())
          .commit();
      Run run = confirm(plan);

      assertThat(run.status()).isEqualTo(Run.Status.FAILED);
      assertThat(run.reason()).contains("have changed", "Preview again");
    }
    assertThat(Rows.ids(table)).hasSize(4);
  }

  @Test
  void oldRowsThatARollbackBringsBackRefuseThePlan() {
    writer.append(writer.row(4L, daysAgo(50)), writer.row(5L, daysAgo(50)));
    long before = table.currentSnapshot().snapshotId();
    writer.delete(row -> row.record().getField("id").equals(5L));
    String plan = preview(RETENTION, Map.of());
    table.manageSnapshots().rollbackTo(before).commit();

    assertThat(confirm(plan).reason()).contains("is for 3 rows", "now contain 4");
    assertThat(Rows.ids(table)).hasSize(6);
  }

  @Test
  void rowsThatACompactionHasMixedWithLaterOnesStay() {
    String plan = preview(RETENTION, Map.of());
    writer.append(writer.row(4L, daysAgo(50)));
    ended(trigger("t", FULL));

    Run run = confirm(plan);

    assertThat(run.status()).isEqualTo(Run.Status.SKIPPED);
    assertThat(run.reason()).contains("Preview again");
    assertThat(Rows.ids(table)).hasSize(5);
  }

  @Test
  void onlyTheAgedRefsOfThePreviewGoAndEachSnapshotIsCheckedAgain() {
    writer.append(writer.row(4L));
    writer.append(writer.row(5L));
    List<Long> ids = snapshots();
    table.manageSnapshots().createTag("shown", ids.get(0)).setMaxRefAgeMs("shown", 1).commit();
    String plan = preview(EXPIRE, AT_ONCE);
    table
        .manageSnapshots()
        .createTag("aged", ids.get(1))
        .setMaxRefAgeMs("aged", 1)
        .createTag("kept", ids.get(2))
        .commit();

    Run run = confirm(plan);

    assertThat(shown.snapshots()).isEqualTo(ids.subList(0, 3));
    assertThat(snapshots()).isEqualTo(ids.subList(1, 4));
    assertThat(table.refs()).containsOnlyKeys("main", "aged", "kept");
    assertThat(TableFiles.missing(table)).isEmpty();
    assertThat(log(run)).contains("Leaving the ref aged", "Expired 1 snapshot");
  }

  @Test
  void filesThatThePlannedSnapshotsFreeOnlySinceThePreviewStay() {
    long second = table.currentSnapshot().snapshotId();
    table.manageSnapshots().createTag("pin", second).commit();
    ended(trigger("t", FULL));
    String plan = preview(EXPIRE, AT_ONCE);
    table.refresh();
    table.manageSnapshots().removeTag("pin").commit();
    table.expireSnapshots().expireSnapshotId(second).cleanupLevel(CleanupLevel.NONE).commit();
    Set<String> before = TableFiles.onDisk(table);

    Run run = confirm(plan);

    assertThat(deletedSince(before)).isEqualTo(shownFiles()).hasSize(1);
    assertThat(run.result().counts()).containsEntry("files", 1L).containsEntry("deleted-files", 1L);
  }

  @Test
  void onlyTheOrphansAndDueFilesOfThePreviewGo() throws IOException {
    Path due = stray("_due");
    Path laterDue = stray("_later-due");
    Run earlier =
        store
            .runs()
            .create(name("t"), id, ORPHANS, Run.Trigger.MANUAL, Map.of(), "process:elsewhere:1");
    DeletionQueue queue = store.deletions().queue(name("t"), id, earlier);
    queue.add(List.of(new SizedFile(due.toString(), 5)), clock.instant());
    queue.add(List.of(new SizedFile(laterDue.toString(), 5)), clock.instant().plusSeconds(60));
    store.runs().end(earlier, Run.Status.SUCCESS, null, null, Run.Result.NONE);
    Path orphan = stray("orphan");
    DataFile slow = writer.files().data(List.of(writer.row(9L))).get(0);
    String plan = preview(ORPHANS, AT_ONCE);
    stray("later");
    table.newAppend().appendFile(slow).commit();
    clock.advance(Duration.ofHours(1));
    Set<String> before = TableFiles.onDisk(table);

    Run run = confirm(plan);

    assertThat(shownFiles()).containsOnly(due.toString(), orphan.toString(), slow.location());
    assertThat(deletedSince(before)).containsOnly(due.toString(), orphan.toString());
    assertThat(run.result().counts()).containsEntry("files", 1L).containsEntry("deleted-files", 2L);
    assertThat(log(run))
        .contains("Leaving 1 file (5B) that the preview did not show", "Found 1 file");
    assertThat(store.deletions().backlog(id).files()).isEqualTo(1);
  }

  @Test
  void attemptThatAnotherNodeResumesAfterARestartIsStillBound() {
    String plan = preview(EXPIRE, AT_ONCE);
    Run first = store.runs().createConfirmed(name("t"), plan, check(plan), "process:elsewhere:1");
    writer.append(writer.row(4L));
    store.runs().release(first);
    node.close();
    store.close();
    clock.advance(Duration.ofDays(2));
    store = Store.open(TestStores.urlIn(folder), null, "", clock);
    store.plans().trim();
    node = newNode();

    node.start();
    Run run = ended(first);

    assertThat(run.attempt()).isEqualTo(2);
    assertThat(run.result().counts()).containsEntry("snapshots", 1L);
    assertThat(snapshots()).hasSize(2);
  }

  @Test
  void planExpiresAfterADayAndIsThenForgotten() {
    String plan = preview(EXPIRE, AT_ONCE);
    clock.advance(Duration.ofHours(24).plusSeconds(1));

    assertThatThrownBy(() -> check(plan))
        .isInstanceOfSatisfying(
            PlanException.class,
            e -> assertThat(e.reason()).isEqualTo(PlanException.Reason.EXPIRED));
    store.plans().trim();
    assertThatThrownBy(() -> check(plan)).hasMessageContaining("There is no plan");
  }

  @Test
  void runWhosePlanIsLostRemovesNothing() {
    SavedPlan plan = check(preview(EXPIRE, AT_ONCE));

    Run run = ended(node.queue().confirm(name("t"), "lost", plan));

    assertThat(run.status()).isEqualTo(Run.Status.FAILED);
    assertThat(snapshots()).hasSize(2);
  }

  private String preview(RunType type, Map<String, String> settings) {
    Table loaded = catalogs.load(name("t"));
    shown =
        jobs.runner()
            .plan(
                loaded,
                new JobRequests(store)
                    .manual(id, type, catalogs.policy(name("t"), loaded, settings)),
                jobs.contexts(catalogs, store).of(name("t"), id, null),
                clock);
    assertThat(shown.verdict()).as(shown.summary()).isEqualTo(Preview.Verdict.WORK);
    return store
        .plans()
        .save(new SavedPlan(name("t"), id, type, settings, clock.instant(), shown.removals()));
  }

  private SavedPlan check(String plan) {
    return new PlanConfirmation(plan, null, Map.of())
        .check(store.plans(), name("t"), id, clock.instant());
  }

  private Run confirm(String plan) {
    return ended(node.queue().confirm(name("t"), plan, check(plan)));
  }

  private String log(Run run) {
    return store.logs().after(run.id(), 0, 99).stream()
        .map(RunLogs.Line::message)
        .collect(Collectors.joining("\n"));
  }

  private List<Long> snapshots() {
    table.refresh();
    return StreamSupport.stream(table.snapshots().spliterator(), false)
        .map(Snapshot::snapshotId)
        .toList();
  }

  private Set<String> shownFiles() {
    return shown.files().stream().map(SizedFile::location).collect(Collectors.toSet());
  }

  private Set<String> deletedSince(Set<String> before) {
    Set<String> deleted = new HashSet<>(before);
    deleted.removeAll(TableFiles.onDisk(table));
    return deleted;
  }

  private Path stray(String name) throws IOException {
    return Files.writeString(Path.of(table.location(), "data", name), "stray");
  }

  private LocalDate daysAgo(int days) {
    return LocalDate.ofInstant(clock.instant(), ZoneOffset.UTC).minusDays(days);
  }
}
