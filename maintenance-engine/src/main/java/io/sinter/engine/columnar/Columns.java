package io.sinter.engine.columnar;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.storage.Records;
import java.io.IOException;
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
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** The columns that are wanted from a table's files, as Iceberg would lay them out in Parquet. */
final class Columns {
  private final Table table;
  private final Schema schema;
  private final MessageType type;
  private final List<Leaf> leaves;
  private final Map<List<SchemaElement>, Projection> projections = new ConcurrentHashMap<>();

  Columns(Table table, Schema schema) {
    this.table = table;
    this.schema = schema;
    this.type = ParquetSchemaUtil.convert(schema, "table");
    this.leaves = Leaf.of(type);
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

  /** Reads a file's footer, and works out how each column is to be had from it. */
  ProjectedFile open(ContentFile<?> file, ReadLimits limits) throws NeedsRecords {
    try {
      ParquetInput input = new ParquetInput(table.io(), file, limits);
      Projection projection = projection(input.footer().getSchema());
      Map<Integer, @Nullable Object> partition = identityValues(file);
      List<Recipe> recipes = new ArrayList<>();
      for (Projection.Column column : projection.columns()) {
        recipes.add(
            Recipe.of(column, schema.findField(column.output().fieldId()), file, partition));
      }
      return new ProjectedFile(input, projection.storedColumns(), recipes);
    } catch (RuntimeException e) {
      throw Records.unreadable(file, e);
    }
  }

  private Projection projection(List<SchemaElement> elements) throws NeedsRecords {
    Projection known = projections.get(elements);
    if (known == null) {
      known = new Projection(schema, type, leaves, withIds(elements));
      projections.put(elements, known);
    }
    return known;
  }

  private MessageType withIds(List<SchemaElement> elements) throws NeedsRecords {
    MessageType file;
    try {
      file =
          new ParquetMetadataConverter()
              .fromParquetMetadata(new FileMetaData(1, elements, 0, List.of()))
              .getFileMetaData()
              .getSchema();
    } catch (IOException | RuntimeException e) {
      throw new CorruptInput("its schema is not valid", e);
    }
    if (ParquetSchemaUtil.hasIds(file)) {
      return file;
    }
    String mapping = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    if (mapping == null) {
      throw new NeedsRecords("the file has no field ids, and the table no name mapping");
    }
    MessageType mapped =
        ParquetSchemaUtil.applyNameMapping(file, NameMappingParser.fromJson(mapping));
    if (!levels(mapped).equals(levels(file))) {
      throw new NeedsRecords("the file is nested in an older or unusual way");
    }
    return mapped;
  }

  private static List<List<Integer>> levels(MessageType type) {
    return Leaf.of(type).stream()
        .map(leaf -> List.of(leaf.maxRepetition(), leaf.maxDefinition()))
        .toList();
  }

  /** Engines take these from the manifest, whatever the data file holds. */
  private Map<Integer, @Nullable Object> identityValues(ContentFile<?> file) {
    Map<Integer, @Nullable Object> values = new HashMap<>();
    List<PartitionField> fields = requireNonNull(table.specs().get(file.specId())).fields();
    for (int position = 0; position < fields.size(); position++) {
      if (file.content() == FileContent.DATA && fields.get(position).transform().isIdentity()) {
        values.put(fields.get(position).sourceId(), file.partition().get(position, Object.class));
      }
    }
    return values;
  }
}
