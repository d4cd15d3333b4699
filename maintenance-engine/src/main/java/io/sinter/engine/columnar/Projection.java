package io.sinter.engine.columnar;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.jspecify.annotations.Nullable;

/** Where each output column comes from in files of one Parquet schema. Fields match by id. */
final class Projection {
  /** A column of the file, and its place among them. */
  record Stored(int index, Leaf leaf) {}

  /** The file's own values for an output column. */
  record Direct(Stored column, Levels levels, Conversion conversion) {}

  /**
   * The innermost group around an output column that the file has.
   *
   * @param witness a stored column that shows where the group is null or repeats; none for the root
   * @param isParent whether the column lies directly in the group, so that it can take a constant
   */
  record Enclosure(@Nullable Stored witness, Levels levels, boolean isParent) {}

  record Column(Leaf output, @Nullable Direct direct, Enclosure enclosure) {}

  private final Schema schema;
  private final List<Leaf> outputs;
  private final List<Leaf> stored;
  private final List<Column> columns = new ArrayList<>();

  Projection(Schema schema, MessageType output, List<Leaf> outputs, MessageType file)
      throws NeedsRecords {
    this.schema = schema;
    this.outputs = outputs;
    this.stored = Leaf.of(file);
    struct(output, file, 0, new Enclosure(null, Levels.ROOT, true));
  }

  /** In the order of the output's leaves. */
  List<Column> columns() {
    return columns;
  }

  int storedColumns() {
    return stored.size();
  }

  private void struct(GroupType output, GroupType file, int firstLeaf, Enclosure enclosure)
      throws NeedsRecords {
    Map<Integer, Type> fields = new HashMap<>();
    Map<Integer, Integer> firstLeaves = new HashMap<>();
    int leaf = firstLeaf;
    for (Type field : file.getFields()) {
      if (field.getId() != null) {
        if (fields.put(field.getId().intValue(), field) != null) {
          throw new NeedsRecords("the file uses a field id twice");
        }
        firstLeaves.put(field.getId().intValue(), leaf);
      }
      leaf += leafCount(field);
    }
    for (Type field : output.getFields()) {
      int id = field.getId().intValue();
      Type match = fields.get(id);
      if (match != null) {
        node(field, match, requireNonNull(firstLeaves.get(id)), enclosure);
      } else {
        missing(field, enclosure);
      }
    }
  }

  private void missing(Type field, Enclosure enclosure) throws NeedsRecords {
    boolean hasDefault = schema.findField(field.getId().intValue()).initialDefault() != null;
    if (!field.isPrimitive() && (hasDefault || field.isRepetition(Repetition.REQUIRED))) {
      throw new NeedsRecords("the file lacks the nested column " + field.getName());
    }
    for (int left = leafCount(field); left > 0; left--) {
      columns.add(
          new Column(
              outputs.get(columns.size()),
              null,
              new Enclosure(enclosure.witness(), enclosure.levels(), field.isPrimitive())));
    }
  }

  private void node(Type output, Type file, int firstLeaf, Enclosure around) throws NeedsRecords {
    if (output.isPrimitive() != file.isPrimitive()
        || output.isRepetition(Repetition.REPEATED) != file.isRepetition(Repetition.REPEATED)
        || leafCount(file) == 0) {
      throw unusual(output);
    }
    Levels levels = around.levels().descend(file, output);
    Stored first = new Stored(firstLeaf, stored.get(firstLeaf));
    if (output.isPrimitive()) {
      Leaf leaf = outputs.get(columns.size());
      columns.add(
          new Column(
              leaf, new Direct(first, levels, Conversion.between(first.leaf(), leaf)), around));
      return;
    }
    GroupType outputGroup = output.asGroupType();
    GroupType fileGroup = file.asGroupType();
    Enclosure inside = new Enclosure(first, levels, true);
    if (!output.isRepetition(Repetition.REPEATED) && output.getLogicalTypeAnnotation() == null) {
      if (file.getLogicalTypeAnnotation() != null) {
        throw unusual(output);
      }
      struct(outputGroup, fileGroup, firstLeaf, inside);
      return;
    }
    // The inner nodes of lists and maps match by position.
    if (outputGroup.getFieldCount() != fileGroup.getFieldCount() || isTwoLevelList(file)) {
      throw unusual(output);
    }
    int leaf = firstLeaf;
    for (int position = 0; position < outputGroup.getFieldCount(); position++) {
      Type child = outputGroup.getType(position);
      Type match = fileGroup.getType(position);
      if (child.getId() != null && !child.getId().equals(match.getId())) {
        throw unusual(output);
      }
      node(child, match, leaf, inside);
      leaf += leafCount(match);
    }
  }

  private static boolean isTwoLevelList(Type file) {
    return LogicalTypeAnnotation.listType().equals(file.getLogicalTypeAnnotation())
        && ParquetSchemaUtil.determineListElementType(file.asGroupType())
            .isRepetition(Repetition.REPEATED);
  }

  private static NeedsRecords unusual(Type output) {
    return new NeedsRecords(
        "the column " + output.getName() + " is nested in an older or unusual way");
  }

  private static int leafCount(Type type) {
    return type.isPrimitive()
        ? 1
        : type.asGroupType().getFields().stream().mapToInt(Projection::leafCount).sum();
  }
}
