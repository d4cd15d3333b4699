package io.sinter.testing;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.expressions.Term;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** A table with a seeded schema and partition spec, and a history that grows a step at a time. */
public final class RandomTable {
  private static final List<Literal<?>> DEFAULTS =
      List.of(Literal.of(7), Literal.of("unset"), Literal.of(1.5), Literal.of(true));
  private static final List<Type> DEFAULT_TYPES =
      List.of(
          Types.IntegerType.get(),
          Types.StringType.get(),
          Types.DoubleType.get(),
          Types.BooleanType.get());

  private final Random random;
  private final RandomSchemas schemas;
  private final Table table;
  private final List<String> steps = new ArrayList<>();
  private final List<String> freeNames = new ArrayList<>();
  // Iceberg cannot read an ORC file that lacks a column with a default, so a table gets one or the
  // other.
  private final boolean orcAndNoDefaults;
  private long nextId;

  /** Creates the table, of format version 1, 2 or 3, with no rows yet. */
  public RandomTable(Catalog catalog, TableIdentifier name, long seed) {
    // The first draws of neighbouring seeds are alike unless the seed is mixed.
    this.random = new Random(seed * 0x9E3779B97F4A7C15L);
    this.schemas = new RandomSchemas(random);
    this.orcAndNoDefaults = random.nextInt(3) == 0;
    int version = pick(List.of(1, 2, 2, 2, 3, 3, 3));
    this.table =
        catalog.createTable(
            name,
            schemas.schema(version),
            PartitionSpec.unpartitioned(),
            Map.of(TableProperties.FORMAT_VERSION, String.valueOf(version)));
    steps.add("create v" + version + " " + table.schema().asStruct());
    if (random.nextBoolean()) {
      evolveSpec();
    }
  }

  public Table table() {
    return table;
  }

  /** Takes {@code count} random steps: writes of every kind, evolution and upgrades. */
  public RandomTable grow(int count) {
    for (int i = 0; i < count; i++) {
      table.refresh();
      switch (table.currentSnapshot() == null ? -1 : random.nextInt(16)) {
        case 0, 1 -> evolveSchema();
        case 2 -> evolveSpec();
        case 3 -> upgrade();
        default -> write();
      }
    }
    return this;
  }

  /** Commits one append, upsert, delete or update. */
  public void write() {
    table.refresh();
    FileFormat format =
        pick(
            List.of(
                FileFormat.PARQUET,
                FileFormat.PARQUET,
                FileFormat.AVRO,
                orcAndNoDefaults ? FileFormat.ORC : FileFormat.PARQUET));
    TableWriter writer = new TableWriter(table).inFormat(format);
    if (random.nextBoolean()) {
      writer = writer.sharingDeleteFiles();
    }
    int modulus = random.nextInt(2, 9);
    int remainder = random.nextInt(modulus);
    Predicate<Row> where = row -> row.id() % modulus == remainder;
    String clause = " where id % " + modulus + " = " + remainder;

    switch (nextId == 0 ? -1 : random.nextInt(version() == 1 ? 8 : 0, 13)) {
      case 0, 1 -> {
        List<Record> rows = values().rows(table.schema(), random.nextLong(nextId), 4);
        log("upsert ids from " + rows.get(0).getField("id"), format);
        writer.upsert(rows, "id");
      }
      case 2, 3 -> deleteKeys(writer, where, clause, format);
      case 4, 5 -> {
        log("delete" + clause, format);
        writer.delete(where);
      }
      case 6, 7 -> {
        log("update" + clause, format);
        writer.update(where, this::change);
      }
      case 8 -> {
        log("copy-on-write update" + clause, format);
        writer.rewrite(where, this::change);
      }
      default -> {
        int count = random.nextInt(5) == 0 ? random.nextInt(100, 400) : random.nextInt(1, 20);
        log("append " + count + " rows", format);
        writer.append(values().rows(table.schema(), nextId, count));
        nextId += count;
      }
    }
  }

  /** Adds, drops, renames, widens, moves or relaxes a column. */
  public void evolveSchema() {
    table.refresh();
    Schema schema = table.schema();
    List<String> columns = scalars().stream().filter(name -> !name.equals("id")).toList();
    String column = columns.isEmpty() ? "id" : pick(columns);
    NestedField field = schema.findField(column);
    String fresh = "n" + steps.size();
    int step = column.equals("id") ? -1 : random.nextInt(8);
    Type wider = widen(field.type());

    if (step < 2 && step >= 0 && canDrop(column)) {
      steps.add("drop " + column);
      table.updateSchema().deleteColumn(column).commit();
      if (!column.contains(".")) {
        freeNames.add(column);
      }
    } else if (step == 2) {
      steps.add("rename " + column + " to " + fresh);
      table.updateSchema().renameColumn(column, fresh).commit();
    } else if (step == 3) {
      steps.add("move " + column + " first and make it optional");
      table.updateSchema().moveFirst(column).makeColumnOptional(column).commit();
    } else if (step > 3 && !wider.equals(field.type())) {
      steps.add("widen " + column + " to " + wider);
      table.updateSchema().updateColumn(column, wider.asPrimitiveType()).commit();
    } else if (version() >= 3 && !orcAndNoDefaults && random.nextBoolean()) {
      int choice = random.nextInt(DEFAULTS.size());
      steps.add("add " + fresh + " with default " + DEFAULTS.get(choice));
      table
          .updateSchema()
          .addColumn(fresh, DEFAULT_TYPES.get(choice), DEFAULTS.get(choice))
          .commit();
    } else {
      int dot = column.lastIndexOf('.');
      String parent = dot < 0 ? null : column.substring(0, dot);
      String name = parent != null || freeNames.isEmpty() ? fresh : freeNames.remove(0);
      Type type = schemas.type(version(), 1);
      steps.add("add " + name + " " + type + (parent == null ? "" : " in " + parent));
      table.updateSchema().addColumn(parent, name, type).commit();
    }
  }

  /** Adds or removes a partition field. */
  public void evolveSpec() {
    table.refresh();
    List<PartitionField> fields =
        table.spec().fields().stream().filter(field -> !field.transform().isVoid()).toList();
    if (fields.size() > 1 || (fields.size() == 1 && random.nextInt(3) == 0)) {
      table.updateSpec().removeField(pick(fields).name()).commit();
    } else {
      String column = pick(scalars());
      NestedField source = table.schema().findField(column);
      if (fields.stream().anyMatch(field -> field.sourceId() == source.fieldId())) {
        return;
      }
      table
          .updateSpec()
          .addField(
              "p" + steps.size(),
              column.equals("id")
                  ? Expressions.bucket("id", random.nextInt(2, 4))
                  : coarse(column, source.type()))
          .commit();
    }
    steps.add("partition by " + table.spec().fields());
  }

  /** The steps taken so far, one a line, for a failure's message. */
  @Override
  public String toString() {
    return String.join("\n", steps);
  }

  /** Rows that exist already have many values, and would each get a partition of their own. */
  private Term coarse(String column, Type type) {
    boolean canBucket = Transforms.bucket(2).canTransform(type);
    return nextId > 40 && canBucket
        ? Expressions.bucket(column, 3)
        : schemas.partitionBy(column, type);
  }

  private void upgrade() {
    if (version() < 3) {
      steps.add("upgrade to v" + (version() + 1));
      table
          .updateProperties()
          .set(TableProperties.FORMAT_VERSION, String.valueOf(version() + 1))
          .commit();
    }
  }

  private void deleteKeys(
      TableWriter writer, Predicate<Row> where, String clause, FileFormat format) {
    // The specification bars floating-point keys.
    List<String> candidates =
        scalars().stream()
            .filter(
                name ->
                    !Set.of(Type.TypeID.FLOAT, Type.TypeID.DOUBLE)
                        .contains(table.schema().findType(name).typeId()))
            .toList();
    String[] key =
        List.of(pick(candidates), pick(candidates)).stream().distinct().toArray(String[]::new);
    for (String column : key) {
      // Iceberg's planner compares the bounds of UUIDs as signed numbers, and so misses deletes.
      if (table.schema().findType(column).typeId() == Type.TypeID.UUID) {
        table
            .updateProperties()
            .set(TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + column, "counts")
            .commit();
      }
    }
    int specId = pick(table.specs().keySet().stream().sorted().toList());
    List<Record> victims =
        Rows.located(table).stream()
            .filter(where)
            .sorted(Comparator.comparingLong(Row::id))
            .limit(3)
            .map(Row::record)
            .toList();
    log("delete by " + List.of(key) + " under spec " + specId + " three rows" + clause, format);
    writer.underSpec(specId).deleteKeys(victims, key);
  }

  /** Depends on the row alone, since the order of a scan is not repeatable. */
  private void change(Record row) {
    Random perRow = new Random((Long) row.getField("id") * 0x9E3779B97F4A7C15L + steps.size());
    List<NestedField> columns = table.schema().columns();
    NestedField column = columns.get(perRow.nextInt(columns.size()));
    if (!column.name().equals("id")) {
      row.setField(column.name(), new RandomValues(perRow, partitionSources()).value(column));
    }
  }

  private boolean canDrop(String column) {
    int dot = column.lastIndexOf('.');
    boolean lastOfStruct =
        dot > 0
            && table.schema().findType(column.substring(0, dot)).asStructType().fields().size()
                == 1;
    return !lastOfStruct
        && !partitionSources().contains(table.schema().findField(column).fieldId());
  }

  private static Type widen(Type type) {
    if (type instanceof Types.DecimalType decimal) {
      return Types.DecimalType.of(Math.min(38, decimal.precision() + 5), decimal.scale());
    }
    return switch (type.typeId()) {
      case INTEGER -> Types.LongType.get();
      case FLOAT -> Types.DoubleType.get();
      default -> type;
    };
  }

  /** The dotted names of the primitive columns that are in no list or map. */
  private List<String> scalars() {
    List<String> names = new ArrayList<>();
    addScalars("", table.schema().asStruct(), names);
    return names;
  }

  private static void addScalars(String prefix, Types.StructType struct, List<String> names) {
    for (NestedField field : struct.fields()) {
      if (field.type().isStructType()) {
        addScalars(prefix + field.name() + ".", field.type().asStructType(), names);
      } else if (field.type().isPrimitiveType() && field.type().typeId() != Type.TypeID.UNKNOWN) {
        names.add(prefix + field.name());
      }
    }
  }

  private Set<Integer> partitionSources() {
    return table.specs().values().stream()
        .flatMap(spec -> spec.fields().stream())
        .map(PartitionField::sourceId)
        .collect(Collectors.toSet());
  }

  private RandomValues values() {
    return new RandomValues(random, partitionSources());
  }

  private int version() {
    return TableUtil.formatVersion(table);
  }

  private void log(String step, FileFormat format) {
    steps.add(step + " (" + format + ")");
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
