package io.sinter.engine.internal.undo;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.Row;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * A table of {@link RecordedRuns#SCHEMA} whose writers act at random, and a model of its rows. Ids
 * repeat, so the column {@code text} identifies a version of a row.
 */
final class ModelledTable {
  /** The rows that one retention removed, less those whose keys have been deleted since. */
  static final class Removed {
    private final Map<String, ModelRow> rows = new TreeMap<>();
    private boolean missedByAWriter;

    int size() {
      return rows.size();
    }

    /** Whether a writer would have deleted or changed one of them, had it still been there. */
    boolean missedByAWriter() {
      return missedByAWriter;
    }
  }

  /** Its lineage is taken from the table when it first has one, and may not change after that. */
  private static final class ModelRow {
    final Map<Integer, String> values = new HashMap<>();
    long id;
    int specId;
    @Nullable Long rowId;
    @Nullable Long lastUpdated;
  }

  private static final int IDS = 40;

  private final Table table;
  private final Random random;
  private final Consumer<String> log;
  private final LocalDate today = LocalDate.now(ZoneOffset.UTC);
  private final Map<String, ModelRow> live = new TreeMap<>();
  private final List<Removed> removed = new ArrayList<>();
  private final Map<Integer, String> defaults = new HashMap<>();

  /** Iceberg cannot read an ORC file that lacks a column with a default. */
  private final boolean orcAndNoDefaults;

  private final boolean copiesOnWrite;
  private int serial;

  ModelledTable(Table table, Random random, boolean copiesOnWrite, Consumer<String> log) {
    this.copiesOnWrite = copiesOnWrite;
    this.table = table;
    this.random = random;
    this.log = log;
    this.orcAndNoDefaults = random.nextBoolean();
  }

  void append() {
    List<Record> rows = newRows(random.nextInt(2, 12));
    log.accept("append " + texts(rows));
    writer().append(rows);
    rows.forEach(this::add);
  }

  /** Commits an append, an upsert, a delete or an update. */
  void write() {
    table.refresh();
    int remainder = random.nextInt(11);
    LongPredicate where = id -> id % 11 == remainder;
    Consumer<Record> change = row -> row.setField("text", row.getField("text") + "'");
    switch (random.nextInt(version() == 1 ? 7 : 0, 12)) {
      case 0, 1, 2 -> upsert();
      case 3, 4, 5 -> {
        log.accept("delete where id % 11 = " + remainder);
        writer().delete(row -> where.test(row.id()));
        search(where).forEach(live::remove);
      }
      case 6 -> {
        log.accept("update where id % 11 = " + remainder);
        writer().update(row -> where.test(row.id()), change);
        search(where).forEach(this::update);
      }
      case 7 -> {
        if (!copiesOnWrite) {
          return;
        }
        log.accept("copy-on-write update where id % 11 = " + remainder);
        writer().rewrite(row -> where.test(row.id()), change);
        search(where).forEach(this::update);
      }
      default -> append();
    }
  }

  /** Changes the schema, the partition spec or the format version. */
  void evolve() {
    table.refresh();
    List<NestedField> extra =
        table.schema().columns().stream().filter(column -> column.fieldId() > 4).toList();
    String name = "c" + serial++;
    switch (random.nextInt(extra.isEmpty() ? 3 : 0, 8)) {
      case 0 -> table.updateSchema().deleteColumn(pick(extra).name()).commit();
      case 1 -> table.updateSchema().renameColumn(pick(extra).name(), name).commit();
      case 2 ->
          table.updateSchema().updateColumn(pick(extra).name(), Types.LongType.get()).commit();
      case 3, 4 -> {
        Literal<?> initial = version() < 3 || orcAndNoDefaults ? null : Literal.of(7);
        table.updateSchema().addColumn(name, Types.IntegerType.get(), initial).commit();
        defaults.put(table.schema().findField(name).fieldId(), initial == null ? "null" : "7");
        // The writer's updates read in the schema of the last snapshot, and would miss the default.
        append();
      }
      case 5 ->
          table.updateProperties().set("format-version", "" + Math.min(3, version() + 1)).commit();
      default -> evolveSpec();
    }
    log.accept("now v%d, %s, %s".formatted(version(), table.schema().asStruct(), table.spec()));
  }

  void evolveSpec() {
    String column = pick(List.of("id", "day", "part"));
    int source = table.schema().findField(column).fieldId();
    PartitionField field =
        table.spec().getFieldsBySourceId(source).stream()
            .filter(each -> !each.transform().isVoid())
            .findAny()
            .orElse(null);
    if (field != null) {
      table.updateSpec().removeField(field.name()).commit();
    } else {
      table
          .updateSpec()
          .addField(
              "p" + serial++,
              column.equals("part") ? Expressions.ref(column) : Expressions.bucket(column, 2))
          .commit();
    }
  }

  /** Takes the rows that are older than this out of the model, unless the table may keep them. */
  Removed removeOlderThan(int days, Predicate<String> kept) {
    Removed old = new Removed();
    live.forEach(
        (text, row) -> {
          if (age(row.id) > days && !kept.test(text)) {
            old.rows.put(text, row);
          }
        });
    live.keySet().removeAll(old.rows.keySet());
    removed.add(old);
    return old;
  }

  void restore(Removed old) {
    live.putAll(old.rows);
    old.rows.clear();
  }

  /** The live rows of each data file, in their order. */
  Map<String, List<String>> layout() {
    return Rows.located(table).stream()
        .collect(
            groupingBy(
                row -> row.position().file().location(), mapping(ModelledTable::text, toList())));
  }

  boolean isLive(String text) {
    return live.containsKey(text);
  }

  void assertMatchesModel() {
    List<Row> rows = Rows.located(table);
    assertThat(rows.stream().map(ModelledTable::text).sorted().toList())
        .isEqualTo(List.copyOf(live.keySet()));
    assertThat(rows.stream().map(Row::rowId).filter(Objects::nonNull)).doesNotHaveDuplicates();
    for (Row row : rows) {
      ModelRow model = live.get(text(row));
      for (NestedField column : table.schema().columns()) {
        assertThat(String.valueOf(row.record().getField(column.name())))
            .as("%s of %s", column.name(), text(row))
            .isEqualTo(model.values.getOrDefault(column.fieldId(), defaults.get(column.fieldId())));
      }
      model.specId = row.position().file().specId();
      model.rowId = model.rowId == null ? row.rowId() : model.rowId;
      model.lastUpdated = model.lastUpdated == null ? row.lastUpdated() : model.lastUpdated;
      assertThat(row.rowId()).as("the row id of %s", text(row)).isEqualTo(model.rowId);
      assertThat(row.lastUpdated())
          .as("the last update of %s", text(row))
          .isEqualTo(model.lastUpdated);
    }
  }

  /** Deletes under the current spec if that reaches all live rows, and else in all partitions. */
  private void upsert() {
    PartitionSpec current = table.spec();
    PartitionSpec spec =
        TableFiles.data(table).stream().allMatch(file -> file.specId() == current.specId())
            ? current
            : table.specs().values().stream()
                .filter(each -> each.fields().isEmpty())
                .findAny()
                .orElse(null);
    if (spec == null) {
      return;
    }
    List<Record> keys = newRows(3);
    List<Record> rows = keys.subList(0, random.nextInt(4));
    log.accept(
        "delete the ids of %s under spec %d, add %s"
            .formatted(texts(keys), spec.specId(), texts(rows)));
    RowDelta delta = table.newRowDelta();
    writer().files().data(rows).forEach(delta::addRows);
    writer()
        .underSpec(spec.specId())
        .files()
        .equalityDeletes(keys, "id")
        .forEach(delta::addDeletes);
    delta.commit();

    Set<Object> ids = keys.stream().map(key -> key.getField("id")).collect(Collectors.toSet());
    live.values().removeIf(row -> ids.contains(row.id));
    for (Removed old : removed) {
      old.rows
          .values()
          .removeIf(
              row ->
                  ids.contains(row.id) && (!spec.isPartitioned() || row.specId == spec.specId()));
      old.missedByAWriter |= old.rows.values().stream().anyMatch(row -> ids.contains(row.id));
    }
    rows.forEach(this::add);
  }

  private List<String> search(LongPredicate where) {
    for (Removed old : removed) {
      old.missedByAWriter |= old.rows.values().stream().anyMatch(row -> where.test(row.id));
    }
    return live.keySet().stream().filter(text -> where.test(live.get(text).id)).toList();
  }

  private void update(String text) {
    ModelRow row = live.remove(text);
    row.values.put(4, text + "'");
    row.lastUpdated = null;
    live.put(text + "'", row);
  }

  private void add(Record record) {
    ModelRow row = new ModelRow();
    row.id = (Long) record.getField("id");
    for (NestedField column : record.struct().fields()) {
      row.values.put(column.fieldId(), String.valueOf(record.getField(column.name())));
    }
    live.put((String) record.getField("text"), row);
  }

  private List<Record> newRows(int count) {
    table.refresh();
    List<Record> rows = new ArrayList<>();
    long first = random.nextInt(IDS);
    for (int i = 0; i < count; i++) {
      long id = (first + i) % IDS;
      LocalDate day = age(id) < 0 ? null : today.minusDays(age(id));
      Record row =
          new TableWriter(table).row(id, day, id % 3 == 0 ? null : "p", id + "-" + serial++);
      for (int at = 4; at < row.size(); at++) {
        boolean wide = row.struct().fields().get(at).type().equals(Types.LongType.get());
        row.set(at, wide ? (Object) random.nextLong() : (Object) random.nextInt());
      }
      rows.add(row);
    }
    return rows;
  }

  /** In days: 0, 10, 20 or 30, or negative for a row with no day. */
  private static long age(long id) {
    return id == 17 ? -1 : id / 10 * 10;
  }

  private TableWriter writer() {
    FileFormat third = orcAndNoDefaults ? FileFormat.ORC : FileFormat.PARQUET;
    TableWriter writer =
        new TableWriter(table).inFormat(pick(List.of(FileFormat.PARQUET, FileFormat.AVRO, third)));
    // Iceberg's own expiry deletes a shared Puffin file once a writer has replaced one vector of
    // it.
    return random.nextBoolean() && version() < 3 ? writer.sharingDeleteFiles() : writer;
  }

  private static List<Object> texts(List<Record> rows) {
    return rows.stream().map(row -> row.getField("text")).toList();
  }

  private static String text(Row row) {
    return (String) row.get("text");
  }

  private int version() {
    return TableUtil.formatVersion(table);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
