package io.sinter.engine;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.sinter.engine.internal.files.PartitionId;
import io.sinter.testing.Row;
import io.sinter.testing.Rows;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.SortOrderComparators;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Term;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;

/** Judges the order of rows by Iceberg's own comparator. */
public final class RowOrderAssertions {
  private static final List<Transform<?, ?>> TRANSFORMS =
      List.of(
          Transforms.identity(),
          Transforms.bucket(5),
          Transforms.truncate(3),
          Transforms.year(),
          Transforms.month(),
          Transforms.day(),
          Transforms.hour(),
          Transforms.alwaysNull());

  private RowOrderAssertions() {}

  /** The column under each transform that suits it, the identity first. */
  public static List<Term> terms(String column, Type type) {
    return TRANSFORMS.stream()
        .filter(transform -> transform.canTransform(type))
        .<Term>map(transform -> Expressions.transform(column, transform))
        .toList();
  }

  public static Comparator<Record> comparator(Schema schema, SortOrder order) {
    Comparator<StructLike> iceberg = SortOrderComparators.forSchema(schema, order);
    InternalRecordWrapper left = new InternalRecordWrapper(schema.asStruct());
    InternalRecordWrapper right = new InternalRecordWrapper(schema.asStruct());
    return (one, other) -> iceberg.compare(left.wrap(one), right.wrap(other));
  }

  /** Every file carries the table's sort order, and in each partition they follow each other. */
  public static void assertSorted(Table table) {
    List<Row> rows = Rows.located(table);
    assertThat(rows)
        .allMatch(row -> row.position().file().sortOrderId() == table.sortOrder().orderId());
    Comparator<Record> order = comparator(table.schema(), table.sortOrder());
    for (List<Row> partition :
        rows.stream().collect(groupingBy(row -> PartitionId.of(row.position().file()))).values()) {
      List<List<Record>> files = new ArrayList<>(byFile(partition));
      files.sort(
          Comparator.<List<Record>, Record>comparing(file -> file.get(0), order)
              .thenComparing(file -> file.get(file.size() - 1), order));
      assertThat(files.stream().flatMap(List::stream).toList()).isSortedAccordingTo(order);
    }
  }

  /** Each file that carries the table's sort order is in it. */
  public static void assertNoFalseClaim(Table table, List<Row> rows) {
    Comparator<Record> order = comparator(table.schema(), table.sortOrder());
    byFile(
            rows.stream()
                .filter(row -> row.position().file().sortOrderId() == table.sortOrder().orderId())
                .toList())
        .forEach(file -> assertThat(file).isSortedAccordingTo(order));
  }

  /** Within a file, no row follows one that is above it in some column and below it in none. */
  public static void assertZOrdered(Table table, List<Row> rows, List<String> columns) {
    Schema schema = table.schema();
    List<Comparator<Record>> orders =
        columns.stream()
            .map(column -> comparator(schema, SortOrder.builderFor(schema).asc(column).build()))
            .toList();
    assertThat(rows).allMatch(row -> row.position().file().sortOrderId() == 0);
    for (List<Record> file : byFile(rows)) {
      for (int distance = 1; distance < file.size(); distance *= 3) {
        for (int index = distance; index < file.size(); index++) {
          Record earlier = file.get(index - distance);
          Record later = file.get(index);
          if (orders.stream().noneMatch(order -> order.compare(earlier, later) < 0)
              && orders.stream().anyMatch(order -> order.compare(earlier, later) > 0)) {
            fail("In a z-order of %s, %s comes before %s", columns, earlier, later);
          }
        }
      }
    }
  }

  private static List<List<Record>> byFile(List<Row> rows) {
    return rows.stream()
        .collect(groupingBy(row -> row.position().file().location()))
        .values()
        .stream()
        .map(file -> file.stream().map(Row::record).toList())
        .toList();
  }
}
