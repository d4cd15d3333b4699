package io.sinter.engine.internal.columnar;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.internal.storage.ParquetWriteSchema;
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
final class OutputColumns {
  private final Table table;
  private final Schema schema;
  private final MessageType type;
  private final List<LeafColumn> leaves;
  private final FieldMatcher matcher;
  private final Map<StoredField, SchemaProjection> projections = new ConcurrentHashMap<>();

  OutputColumns(Table table, Schema schema) {
    this.table = table;
    this.schema = schema;
    this.type = ParquetWriteSchema.of(schema);
    this.leaves = LeafColumn.of(type);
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

  List<LeafColumn> leaves() {
    return leaves;
  }

  /** As the table calls it. */
  String nameOf(LeafColumn leaf) {
    return requireNonNullElse(schema.findColumnName(leaf.fieldId()), leaf.name());
  }

  /** Every read of a data or delete file begins here, whatever its format and its purpose. */
  ProjectedFile open(ContentFile<?> file, ReadLimits limits) {
    try {
      return switch (file.format()) {
        case PARQUET -> new ProjectedParquetFile(this, ParquetInput.open(table.io(), file, limits));
        case AVRO -> new ProjectedRowFile(this, file, limits, AvroRowDecoder::new);
        case ORC -> new ProjectedRowFile(this, file, limits, OrcRowDecoder::new);
        default -> throw BadInputException.unsupported("it has the format " + file.format());
      };
    } catch (RuntimeException e) {
      throw BadInputException.withFile(file, e);
    }
  }

  /** How each column is to be had from a file with this schema. */
  List<ColumnMapping> mappings(ContentFile<?> file, StoredField stored) {
    // Java's readers take no name mapping to a delete file, and delete other rows than it would.
    if (file.content() != FileContent.DATA
        && stored.children().stream().anyMatch(field -> field.id() == null)) {
      throw BadInputException.unsupported("it is a delete file with no field ids");
    }
    SchemaProjection projection =
        projections.computeIfAbsent(
            stored, key -> new SchemaProjection(schema, leaves, matcher, key));
    Map<Integer, @Nullable Object> partition = identityValues(file);
    List<ColumnMapping> mappings = new ArrayList<>();
    for (SchemaProjection.Column column : projection.columns()) {
      // Taken for null, a missing key would delete other rows than its writer meant.
      if (file.content() != FileContent.DATA && column.direct() == null) {
        throw SchemaProjection.missingColumn(nameOf(column.output()));
      }
      mappings.add(ColumnMapping.of(column, file, partition));
    }
    return mappings;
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
