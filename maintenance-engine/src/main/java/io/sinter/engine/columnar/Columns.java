package io.sinter.engine.columnar;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.refusal.RefusedFile;
import io.sinter.engine.storage.ParquetLayout;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** The columns that are wanted from a table's files, as Iceberg would lay them out in Parquet. */
final class Columns {
  private final Table table;
  private final Schema schema;
  private final MessageType type;
  private final List<Leaf> leaves;
  private final FieldMatcher matcher;
  private final Map<StoredField, Projection> projections = new ConcurrentHashMap<>();

  Columns(Table table, Schema schema) {
    this.table = table;
    this.schema = schema;
    this.type = ParquetLayout.of(schema);
    this.leaves = Leaf.of(type);
    this.matcher = new FieldMatcher(table, schema);
  }

  Table table() {
    return table;
  }

  Schema schema() {
    return schema;
  }

  MessageType type() {
    return type;
  }

  List<Leaf> leaves() {
    return leaves;
  }

  /** As the table calls it. */
  String nameOf(Leaf leaf) {
    return requireNonNullElse(schema.findColumnName(leaf.fieldId()), leaf.name());
  }

  /** Every read of a data or delete file begins here, whatever its format and its purpose. */
  ProjectedFile open(ContentFile<?> file, ReadLimits limits) {
    try {
      return switch (file.format()) {
        case PARQUET -> new ProjectedParquet(this, ParquetInput.open(table.io(), file, limits));
        case AVRO -> new ProjectedRows(this, file, limits, AvroRows::new);
        case ORC -> new ProjectedRows(this, file, limits, OrcRows::new);
        default ->
            throw new BadInputException(
                RefusedFile.Cause.UNSUPPORTED, "it has the format " + file.format());
      };
    } catch (RuntimeException e) {
      throw BadInputException.naming(file, e);
    }
  }

  /** How each column is to be had from a file with this schema. */
  List<Recipe> recipes(ContentFile<?> file, StoredField stored) {
    // Java's readers take no name mapping to a delete file, and delete other rows than it would.
    if (file.content() != FileContent.DATA
        && stored.children().stream().anyMatch(field -> field.id() == null)) {
      throw new BadInputException(
          RefusedFile.Cause.UNSUPPORTED, "it is a delete file with no field ids");
    }
    Projection projection =
        projections.computeIfAbsent(stored, key -> new Projection(schema, leaves, matcher, key));
    Map<Integer, @Nullable Object> partition = identityValues(file);
    List<Recipe> recipes = new ArrayList<>();
    for (Projection.Column column : projection.columns()) {
      // Taken for null, a missing key would delete other rows than its writer meant.
      if (file.content() != FileContent.DATA && column.direct() == null) {
        throw Projection.lacks(nameOf(column.output()));
      }
      recipes.add(Recipe.of(column, file, partition));
    }
    return recipes;
  }

  private Map<Integer, @Nullable Object> identityValues(ContentFile<?> file) {
    Map<Integer, @Nullable Object> values = new HashMap<>();
    if (file.content() == FileContent.DATA) {
      List<PartitionField> fields = requireNonNull(table.specs().get(file.specId())).fields();
      for (int position = 0; position < fields.size(); position++) {
        if (fields.get(position).transform().isIdentity()) {
          values.put(fields.get(position).sourceId(), file.partition().get(position, Object.class));
        }
      }
    }
    return values;
  }
}
