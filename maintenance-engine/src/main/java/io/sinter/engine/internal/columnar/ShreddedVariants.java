package io.sinter.engine.internal.columnar;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.storage.GenericRows;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.variants.Variant;
import org.jspecify.annotations.Nullable;

/**
 * Puts the variants of a Parquet file back together, where its writer moved parts of them into
 * typed columns. Iceberg's reader does that, for these columns alone.
 */
final class ShreddedVariants implements AutoCloseable {
  private final OutputColumns columns;
  private final ContentFile<?> file;
  private final Schema variants;

  /** For each variant, by the first of its two output columns, the fields that lead to it. */
  private final Map<Integer, List<Types.NestedField>> paths = new LinkedHashMap<>();

  private final List<ColumnMapping> asRead;
  private @Nullable CloseableIterable<Record> open;
  private Iterator<Record> rows = Collections.emptyIterator();
  private int nextRow;

  ShreddedVariants(OutputColumns columns, ContentFile<?> file, List<ColumnMapping> mappings) {
    this.columns = columns;
    this.file = file;
    this.asRead = new ArrayList<>(mappings);
    Schema schema = columns.schema();
    Map<Integer, Integer> parents = TypeUtil.indexParents(schema.asStruct());
    Set<Integer> ids = new HashSet<>();
    for (int column = 0; column < mappings.size(); column++) {
      if (mappings.get(column) instanceof ColumnMapping.Unshred unshred) {
        asRead.set(column, identityMapping(column, columns.leaves().get(column)));
        if (ids.add(unshred.fieldId())) {
          List<Types.NestedField> path = new ArrayList<>();
          for (Integer id = unshred.fieldId(); id != null; id = parents.get(id)) {
            path.add(0, schema.findField(id));
          }
          paths.put(column, path);
        }
      }
    }
    this.variants = TypeUtil.select(schema, ids);
  }

  /** Whether Parquet's specification of shredding allows a typed column of this type. */
  static boolean isShreddable(StoredType type) {
    return switch (type.kind()) {
      case BOOLEAN, SIGNED, DECIMAL, DATE, TEXT, BYTES -> true;
      case FLOATING -> type.length() == 0;
      case TIME -> type.unitNanos() == StoredType.MICROS;
      case TIMESTAMP ->
          type.unitNanos() == StoredType.MICROS || type.unitNanos() == StoredType.NANOS;
      default -> false;
    };
  }

  /** The variants of some rows, which must lie behind all that were asked for before. */
  InputRowGroup read(int firstRow, int count) {
    List<@Nullable BufferedEntries> held =
        new ArrayList<>(Collections.nCopies(asRead.size(), null));
    for (int column : paths.keySet()) {
      held.set(column, new BufferedEntries(columns.leaves().get(column)));
      held.set(column + 1, new BufferedEntries(columns.leaves().get(column + 1)));
    }
    try {
      if (open == null) {
        open = GenericRows.open(columns.table(), file, variants);
        rows = open.iterator();
      }
      for (; nextRow < firstRow + count; nextRow++) {
        Record row = rows.next();
        if (nextRow >= firstRow) {
          paths.forEach(
              (column, path) ->
                  add(
                      row,
                      path,
                      requireNonNull(held.get(column)),
                      requireNonNull(held.get(column + 1))));
        }
      }
    } catch (IllegalArgumentException | UnsupportedOperationException e) {
      throw BadInputException.withFile(file, new BadInputException("a variant is not valid", e));
    } catch (RuntimeException e) {
      throw BadInputException.withFile(file, e);
    }
    return new BufferedRowGroup(file, firstRow, count, 0, asRead, held);
  }

  @Override
  public void close() {
    try {
      if (open != null) {
        open.close();
      }
    } catch (IOException e) {
      throw BadInputException.withFile(file, e);
    }
  }

  private static void add(
      Record row, List<Types.NestedField> path, BufferedEntries metadata, BufferedEntries values) {
    Object value = row;
    int definition = 0;
    for (Types.NestedField field : path) {
      value = ((Record) value).getField(field.name());
      if (value == null) {
        if (field.isRequired()) {
          throw SchemaProjection.missingColumn(field.name());
        }
        metadata.addAbsent(0, definition);
        values.addAbsent(0, definition);
        return;
      }
      definition += field.isOptional() ? 1 : 0;
    }
    Variant variant = (Variant) value;
    add(variant.metadata().sizeInBytes(), bytes -> variant.metadata().writeTo(bytes, 0), metadata);
    add(variant.value().sizeInBytes(), bytes -> variant.value().writeTo(bytes, 0), values);
  }

  private static void add(int size, Consumer<ByteBuffer> writer, BufferedEntries target) {
    byte[] bytes = new byte[size];
    writer.accept(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN));
    target.addPresent(0).add(bytes, 0, size);
  }

  /** Reads entries that already have the output's levels and form. */
  private static ColumnMapping identityMapping(int column, LeafColumn leaf) {
    StoredType bytes = StoredType.of("binary", StoredType.Kind.BYTES, leaf.kind());
    LevelMapping levels = LevelMapping.ROOT;
    for (int level = 0; level < leaf.maxDefinition(); level++) {
      levels = levels.descend(true, true);
    }
    return new ColumnMapping.Read(
        new SchemaProjection.Direct(
            new StoredField.Column(column, leaf, bytes),
            levels,
            new TypeConversion(leaf.name(), bytes, Types.BinaryType.get(), leaf)),
        null);
  }
}
