package io.sinter.engine.internal.protect;

import io.sinter.engine.internal.protect.ExpectedRows.Version;
import io.sinter.testing.ContentWriter;
import io.sinter.testing.Position;
import io.sinter.testing.Row;
import io.sinter.testing.Rows;
import io.sinter.testing.TableWriter;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTransaction;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.DeleteWriteResult;
import org.apache.iceberg.util.SnapshotUtil;

/** The clients of a simulation. A seed has two or three kinds at work. */
final class SimulatedWriters {
  private static final String MAIN = SnapshotRef.MAIN_BRANCH;
  private static final String BRANCH = "audit";

  /** Ids below this are the indexer's alone, since it validates nothing. */
  private static final int SHARED_FROM = 12;

  private static final int FIRST_ROWS = 48;

  private final Simulation simulation;
  private final Random random;
  private final ExpectedRows model;
  private List<Row> index;
  private long nextId = FIRST_ROWS;
  private int stamps;

  SimulatedWriters(Simulation simulation) {
    this.simulation = simulation;
    this.random = simulation.random;
    this.model = simulation.model;
  }

  void start() {
    Table table = simulation.table();
    for (int from = 0; from < FIRST_ROWS; from += SHARED_FROM) {
      List<Record> rows = rows(LongStream.range(from, from + SHARED_FROM));
      writer(table)
          .inFormat(from == FIRST_ROWS - SHARED_FROM ? FileFormat.PARQUET : FileFormat.AVRO)
          .append(rows);
      model.change(MAIN, row -> false, versions(rows));
      model.observe(table);
    }
    index = Rows.located(table).stream().filter(row -> row.id() < SHARED_FROM).toList();

    Map<String, BiConsumer<SimulatedClient, Table>> kinds = new TreeMap<>();
    kinds.put("appender", (client, loaded) -> append(client, loaded, MAIN));
    kinds.put("branch writer", this::writeAuditPublish);
    kinds.put("copy-on-write", this::copyOnWrite);
    kinds.put("rollback", this::rollBack);
    if (simulation.version > 1) {
      kinds.put("upserter", this::upsert);
      kinds.put("transaction", this::transaction);
      kinds.put("updater", this::update);
      kinds.put("deleter", this::delete);
      kinds.put("indexer", this::deleteByIndex);
    }
    List<String> names = new ArrayList<>(kinds.keySet());
    Collections.shuffle(names, random);
    List<String> chosen = new ArrayList<>(names.subList(0, 1 + random.nextInt(3)));
    if (simulation.features.contains(Simulation.Feature.READABLE_VIEW) && simulation.version > 1) {
      chosen.set(0, "upserter");
    }
    if (simulation.features.contains(Simulation.Feature.REBASED_APPENDS)) {
      kinds.put(SimulatedClient.STREAMER, this::appendWithOffset);
      chosen.addAll(List.of("appender", "appender", "appender", SimulatedClient.STREAMER));
    }
    if (chosen.contains("branch writer")) {
      table.manageSnapshots().createBranch(BRANCH).commit();
      model.reset(BRANCH, table.currentSnapshot().snapshotId());
    }
    for (String name : chosen) {
      SimulatedClient client = new SimulatedClient(simulation, name);
      int statements = name.equals("rollback") ? 2 : 5;
      simulation.scheduler.add(
          () -> {
            for (int done = 0; done < statements; done++) {
              client.execute(loaded -> kinds.get(name).accept(client, loaded));
            }
          });
    }
    // An equality delete reaches one spec alone, so an upsert after this would leave the old row.
    if (!chosen.contains("upserter") && !chosen.contains("transaction") && random.nextInt(3) == 0) {
      simulation.scheduler.add(this::changeSpec);
    }
  }

  private void append(SimulatedClient client, Table table, String branch) {
    List<Record> rows = newRows();
    AppendFiles append =
        (random.nextBoolean() ? table.newAppend() : table.newFastAppend()).toBranch(branch);
    writer(table).files().data(rows).forEach(append::appendFile);
    client.commit(append::commit, true, () -> model.change(branch, row -> false, versions(rows)));
  }

  private void appendWithOffset(SimulatedClient client, Table table) {
    List<Record> rows = newRows();
    AppendFiles append = table.newFastAppend();
    if (simulation.planted != Simulation.Fault.OFFSET_IS_OVERLOOKED) {
      append.set("source.offset", String.valueOf(nextId));
    }
    writer(table).files().data(rows).forEach(append::appendFile);
    client.commit(append::commit, true, () -> model.change(MAIN, row -> false, versions(rows)));
  }

  private void writeAuditPublish(SimulatedClient client, Table table) {
    long tip = table.snapshot(BRANCH).snapshotId();
    int step = random.nextInt(simulation.version > 1 ? 6 : 4);
    if (step < 3) {
      append(client, table, BRANCH);
    } else if (step == 3 && tip != table.currentSnapshot().snapshotId()) {
      Transaction transaction = table.newTransaction();
      transaction.manageSnapshots().fastForwardBranch(MAIN, BRANCH).commit();
      client.commit(() -> commitOnce(table, transaction), false, () -> model.reset(MAIN, tip));
    } else if (step > 3) {
      Set<Version> read = new HashSet<>();
      List<Record> written = new ArrayList<>();
      TableWriter writer = writer(table).onBranch(BRANCH);
      SnapshotUpdate<?> update =
          step == 4
              ? writer.stageUpdate(matching(read), row -> restamp(row, written))
              : writer.stageRewrite(matching(read), row -> restamp(row, written));
      client.commit(
          update::commit, false, () -> model.change(BRANCH, read::contains, versions(written)));
    }
  }

  private void upsert(SimulatedClient client, Table table) {
    Set<Long> ids = someIds();
    List<Record> rows = rows(ids.stream().mapToLong(id -> id));
    client.commit(
        writer(table).stageUpsert(rows, "id")::commit,
        true,
        () -> model.change(MAIN, row -> ids.contains(row.id()), versions(rows)));
  }

  private void transaction(SimulatedClient client, Table table) {
    List<Record> appended = newRows();
    Set<Long> ids = someIds();
    ids.add(nextId - 1);
    List<Record> upserted = rows(ids.stream().mapToLong(id -> id));
    Transaction transaction = table.newTransaction();
    writer(transaction.table()).append(appended);
    writer(transaction.table()).upsert(upserted, "id");
    client.commit(
        () -> commitOnce(table, transaction),
        true,
        () -> {
          model.change(MAIN, row -> false, versions(appended));
          model.change(MAIN, row -> ids.contains(row.id()), versions(upserted));
        });
  }

  private void delete(SimulatedClient client, Table table) {
    Set<Version> read = new HashSet<>();
    RowDelta delta = writer(table).stageDelete(matching(read));
    client.commit(delta::commit, false, () -> model.change(MAIN, read::contains, List.of()));
  }

  private void update(SimulatedClient client, Table table) {
    Set<Version> read = new HashSet<>();
    List<Record> written = new ArrayList<>();
    RowDelta delta = writer(table).stageUpdate(matching(read), row -> restamp(row, written));
    client.commit(
        delta::commit, false, () -> model.change(MAIN, read::contains, versions(written)));
  }

  private void copyOnWrite(SimulatedClient client, Table table) {
    Set<Version> read = new HashSet<>();
    List<Record> written = new ArrayList<>();
    OverwriteFiles overwrite =
        writer(table).stageRewrite(matching(read), row -> restamp(row, written));
    client.commit(
        overwrite::commit, false, () -> model.change(MAIN, read::contains, versions(written)));
  }

  /** It deletes by the positions that its rows first had, whatever has happened since. */
  private void deleteByIndex(SimulatedClient client, Table table) {
    List<Row> rows = random.ints(2, 0, index.size()).distinct().mapToObj(index::get).toList();
    List<Position> positions = rows.stream().map(Row::position).toList();
    ContentWriter files = writer(table).files();
    RowDelta delta = table.newRowDelta().validateFromSnapshot(table.currentSnapshot().snapshotId());
    if (simulation.version == 2) {
      files.spanningPositionDeletes(positions).forEach(delta::addDeletes);
    } else {
      DeleteWriteResult vectors = files.vectors(positions);
      vectors.deleteFiles().forEach(delta::addDeletes);
      vectors.rewrittenDeleteFiles().forEach(delta::removeDeletes);
    }
    List<Version> gone = rows.stream().map(Version::of).toList();
    client.commit(delta::commit, false, () -> model.change(MAIN, gone::contains, List.of()));
  }

  private void rollBack(SimulatedClient client, Table table) {
    List<Long> earlier =
        SnapshotUtil.currentAncestorIds(table).stream()
            .skip(1)
            .limit(3)
            .filter(model::knows)
            .toList();
    if (!earlier.isEmpty()) {
      long target = earlier.get(random.nextInt(earlier.size()));
      Transaction transaction = table.newTransaction();
      transaction.manageSnapshots().rollbackTo(target).commit();
      client.commit(() -> commitOnce(table, transaction), false, () -> model.reset(MAIN, target));
    }
  }

  /**
   * With no reload, as PyIceberg commits. When Java 1.12 applies a transaction again on a newer
   * head, the files of its earlier snapshots keep their stale sequence numbers and row ids.
   */
  private static void commitOnce(Table table, Transaction transaction) {
    TableOperations operations = ((HasTableOperations) table).operations();
    operations.commit(operations.current(), ((BaseTransaction) transaction).currentMetadata());
  }

  private void changeSpec() {
    Table table = simulation.table();
    UpdatePartitionSpec update = table.updateSpec();
    (table.spec().isPartitioned() ? update.removeField("part") : update.addField("part")).commit();
    simulation.obstacles++;
    simulation.specChanges++;
    simulation.trace.add("the spec changes");
  }

  private Predicate<Row> matching(Set<Version> read) {
    Set<Long> ids = someIds();
    return row -> {
      if (ids.contains(row.id())) {
        read.add(Version.of(row));
      }
      return ids.contains(row.id());
    };
  }

  private void restamp(Record row, List<Record> written) {
    row.setField("text", "v" + stamps++);
    written.add(row);
  }

  private TableWriter writer(Table table) {
    TableWriter writer =
        new TableWriter(table)
            .inFormat(random.nextInt(5) == 0 ? FileFormat.PARQUET : FileFormat.AVRO);
    return random.nextBoolean() ? writer.sharingDeleteFiles() : writer;
  }

  private Set<Long> someIds() {
    return random
        .longs(4, SHARED_FROM, nextId)
        .boxed()
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private List<Record> newRows() {
    nextId += 3;
    return rows(LongStream.range(nextId - 3, nextId));
  }

  private List<Record> rows(LongStream ids) {
    return ids.<Record>mapToObj(
            id ->
                GenericRecord.create(Simulation.SCHEMA)
                    .copy(
                        Map.of(
                            "id",
                            id,
                            "part",
                            id % 2 == 0 ? "even" : "odd",
                            "text",
                            "v" + stamps++,
                            "day",
                            LocalDate.of(Version.isOld(id) ? 2000 : 3000, 1, 1))))
        .toList();
  }

  private static List<Version> versions(List<Record> rows) {
    return rows.stream()
        .map(row -> new Version((Long) row.getField("id"), (String) row.getField("text")))
        .toList();
  }
}
