package io.sinter.testing.outside;

import static java.util.Objects.requireNonNull;

import io.sinter.testing.Row;
import io.sinter.testing.Rows;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * A table on which real clients work, with the rows that their successful statements should leave.
 */
public final class BusyTable {
  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "part", Types.IntegerType.get()),
          Types.NestedField.optional(3, "amount", Types.LongType.get()));
  private static final int PARTS = 4;
  private static final int ROWS_PER_PART = 1000;

  /** What Spark does to one row. */
  public enum Statement {
    UPDATE,
    DELETE,
    MERGE
  }

  private final RESTCatalog catalog;
  private final TableIdentifier name;
  private final Map<Long, Long> amounts = new ConcurrentHashMap<>();
  private final List<String> failures = new CopyOnWriteArrayList<>();
  private final AtomicLong nextId = new AtomicLong(PARTS * ROWS_PER_PART);
  private final AtomicLong turns = new AtomicLong();

  /** Creates the table, with eight files, in a namespace that exists. */
  public BusyTable(
      RESTCatalog catalog,
      TableIdentifier name,
      boolean partitioned,
      Map<String, String> properties) {
    this.catalog = catalog;
    this.name = name;
    PartitionSpec spec =
        partitioned
            ? PartitionSpec.builderFor(SCHEMA).identity("part").build()
            : PartitionSpec.unpartitioned();
    TableWriter writer = new TableWriter(catalog.createTable(name, SCHEMA, spec, properties));
    for (long from = 0; from < nextId.get(); from += ROWS_PER_PART / 2) {
      writer.append(
          TableWriter.rows(from, from + ROWS_PER_PART / 2, id -> writer.row(id, part(id), 0L)));
    }
    LongStream.range(0, nextId.get()).forEach(id -> amounts.put(id, 0L));
  }

  /** The properties that make Spark's statements {@code merge-on-read} or {@code copy-on-write}. */
  public static Map<String, String> sparkWrites(String mode, int formatVersion) {
    return Map.of(
        "format-version",
        String.valueOf(formatVersion),
        "write.update.mode",
        mode,
        "write.delete.mode",
        mode,
        "write.merge.mode",
        mode);
  }

  public TableIdentifier name() {
    return name;
  }

  public void appendWithPyIceberg(Path folder, URI uri, int commits) {
    Path script = folder.toAbsolutePath().resolve("append.py");
    try (InputStream source = requireNonNull(BusyTable.class.getResourceAsStream("append.py"))) {
      Files.copy(source, script, StandardCopyOption.REPLACE_EXISTING);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    for (String line :
        Python.run(folder, script.toString(), uri, name, nextId.getAndAdd(commits), commits)
            .split("\n")) {
      if (line.startsWith("landed ")) {
        amounts.put(Long.valueOf(line.substring("landed ".length())), 0L);
      } else {
        failures.add(line);
      }
    }
  }

  public void appendWithJava() {
    long id = nextId.getAndIncrement();
    withJava(writer -> writer.append(writer.row(id, part(id), 0L)), id, 0);
  }

  public void upsertWithJava() {
    long id = nextTarget();
    long amount = turns.get();
    withJava(writer -> writer.upsert(List.of(writer.row(id, part(id), amount)), "id"), id, amount);
  }

  public void changeWithSpark(Spark spark, Statement statement) {
    long id = nextTarget();
    String match = "id = %d AND part = %d".formatted(id, part(id));
    try {
      switch (statement) {
        case UPDATE -> {
          spark.sql("UPDATE %s SET amount = amount + 1 WHERE %s".formatted(name, match));
          amounts.computeIfPresent(id, (key, amount) -> amount + 1);
        }
        case DELETE -> {
          spark.sql("DELETE FROM %s WHERE %s".formatted(name, match));
          amounts.remove(id);
        }
        case MERGE -> {
          spark.sql(
              "MERGE INTO %s USING (SELECT 7 AS extra) ON %s WHEN MATCHED THEN UPDATE SET amount = amount + extra"
                  .formatted(name, match));
          amounts.computeIfPresent(id, (key, amount) -> amount + 7);
        }
      }
    } catch (Spark.StatementException e) {
      failures.add(
          statement + ": " + String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
    }
  }

  /** What each statement that failed was told. */
  public List<String> failures() {
    return List.copyOf(failures);
  }

  /**
   * The rows, as "id=amount", that the table lacks (with a minus) or should not have (with a plus).
   */
  public List<String> wrongRows() {
    Map<Long, Long> missing = new HashMap<>(amounts);
    List<String> wrong = new ArrayList<>();
    for (Row row : Rows.located(catalog.loadTable(name))) {
      if (!missing.remove(row.id(), row.get("amount"))) {
        wrong.add("+" + row.id() + "=" + row.get("amount"));
      }
    }
    missing.forEach((id, amount) -> wrong.add("-" + id + "=" + amount));
    return wrong;
  }

  /** The compactions in the table's history that a writer's commit followed. */
  public long rewritesAmongWrites() {
    long rewrites = 0;
    boolean followed = false;
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(catalog.loadTable(name))) {
      boolean rewrite = DataOperations.REPLACE.equals(snapshot.operation());
      rewrites += rewrite && followed ? 1 : 0;
      followed = !rewrite;
    }
    return rewrites;
  }

  private void withJava(Consumer<TableWriter> statement, long id, long amount) {
    try {
      statement.accept(new TableWriter(catalog.loadTable(name)));
      amounts.put(id, amount);
    } catch (CommitFailedException | ValidationException e) {
      failures.add(e.toString());
    }
  }

  /** A row of the first partition, as when a stream updates the current day. */
  private long nextTarget() {
    return turns.incrementAndGet() * 37 % ROWS_PER_PART;
  }

  private static int part(long id) {
    return (int) (id / ROWS_PER_PART % PARTS);
  }
}
