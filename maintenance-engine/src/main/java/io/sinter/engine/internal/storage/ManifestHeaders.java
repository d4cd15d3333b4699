package io.sinter.engine.internal.storage;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Tells how a manifest stores partition values, which need not be how its table describes them. */
public final class ManifestHeaders {
  private static final int DATA_FILE_ID = 2;

  private record Key(FrozenTable.Identity table, String path, long length) {}

  private static final Cache<Key, Map<Integer, Type>> TYPES =
      Caffeine.newBuilder().maximumSize(10_000).build();

  private ManifestHeaders() {}

  /** By partition field id. A field that can hold only nulls has the type {@code unknown}. */
  public static Map<Integer, Type> partitionTypes(FrozenTable table, ManifestFile manifest) {
    return TYPES.get(
        new Key(table.identity(), manifest.path(), manifest.length()),
        key -> read(table, manifest));
  }

  private static Map<Integer, Type> read(FrozenTable table, ManifestFile manifest) {
    try (InputStream stream = table.io().newInputFile(manifest).newStream();
        DataFileStream<Object> avro = new DataFileStream<>(stream, new GenericDatumReader<>())) {
      Schema partition = child(child(avro.getSchema(), DATA_FILE_ID), DataFile.PARTITION_ID);
      Map<Integer, Type> types = new HashMap<>();
      for (Schema.Field field : partition.getFields()) {
        if (field.getObjectProp(AvroSchemaUtil.FIELD_ID_PROP) instanceof Number id) {
          Schema values = withoutNull(field.schema());
          types.put(
              id.intValue(),
              values.isNullable() ? Types.UnknownType.get() : AvroSchemaUtil.convert(values));
        }
      }
      return Map.copyOf(types);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + manifest.path(), e);
    }
  }

  private static Schema child(Schema record, int fieldId) throws IOException {
    for (Schema.Field field : record.getFields()) {
      if (field.getObjectProp(AvroSchemaUtil.FIELD_ID_PROP) instanceof Number id
          && id.intValue() == fieldId) {
        return withoutNull(field.schema());
      }
    }
    throw new IOException("its entries have no field with the id " + fieldId);
  }

  private static Schema withoutNull(Schema schema) {
    List<Schema> options = schema.isUnion() ? schema.getTypes() : List.of(schema);
    return options.stream().filter(option -> !option.isNullable()).findFirst().orElse(schema);
  }
}
