package io.sinter.engine.internal.policy;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.SortField;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.transforms.UnknownTransform;

/**
 * The order in which Medium and Full write a table's rows.
 *
 * @param interleaved whether the fields count alike, as in a z-order, and not one after another
 * @param sortOrderId what files in this order carry
 */
public record RowOrder(List<Field> fields, boolean interleaved, int sortOrderId) {
  /** One term of the order. */
  public record Field(
      int sourceId, Transform<?, ?> transform, SortDirection direction, NullOrder nullOrder) {}

  /**
   * Empty if rows stay in the order of their arrival.
   *
   * @throws PolicyException if {@code sinter.layout} names a column that is unknown or unsortable
   */
  public static Optional<RowOrder> of(Table table, Policy policy) {
    return switch (policy.get(PolicyKeys.LAYOUT).kind()) {
      case NONE -> Optional.empty();
      case ZORDER -> Optional.of(zOrder(policy.layoutColumns(table.schema())));
      case SORT ->
          table.sortOrder().isUnsorted() || whyIgnored(table, policy).isPresent()
              ? Optional.empty()
              : Optional.of(of(table.sortOrder()));
    };
  }

  /** Why the table's sort order cannot be followed, though the policy asks for it. */
  public static Optional<String> whyIgnored(Table table, Policy policy) {
    if (policy.get(PolicyKeys.LAYOUT).kind() != LayoutSetting.Kind.SORT) {
      return Optional.empty();
    }
    return table.sortOrder().fields().stream()
        .flatMap(field -> problem(table.schema(), field).stream())
        .findFirst()
        .map(problem -> "Rows are not sorted, because the table's sort order " + problem + ".");
  }

  public Set<Integer> sourceIds() {
    return fields.stream().map(Field::sourceId).collect(Collectors.toSet());
  }

  private static RowOrder of(SortOrder order) {
    List<Field> fields =
        order.fields().stream()
            .map(by -> new Field(by.sourceId(), by.transform(), by.direction(), by.nullOrder()))
            .toList();
    return new RowOrder(fields, false, order.orderId());
  }

  private static RowOrder zOrder(List<Integer> columns) {
    return new RowOrder(
        columns.stream()
            .map(
                id ->
                    new Field(id, Transforms.identity(), SortDirection.ASC, NullOrder.NULLS_FIRST))
            .toList(),
        columns.size() > 1,
        SortOrder.unsorted().orderId());
  }

  private static Optional<String> problem(Schema schema, SortField field) {
    String name = schema.findColumnName(field.sourceId());
    if (name == null) {
      return Optional.of("names a column that was dropped");
    } else if (field.transform() instanceof UnknownTransform
        || !field.transform().canTransform(schema.findType(field.sourceId()))) {
      return Optional.of(
          "applies %s to %s, which Sinter cannot do".formatted(field.transform(), name));
    }
    return LayoutSetting.whyUnsortable(schema, field.sourceId())
        .map(problem -> "names " + name + ", which " + problem);
  }
}
