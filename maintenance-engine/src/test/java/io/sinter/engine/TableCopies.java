package io.sinter.engine;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.engine.internal.storage.FrozenTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.util.JsonUtil;

/** Registers further tables over a table's manifests. */
final class TableCopies {
  private TableCopies() {}

  /** It has the original's UUID and location, unless {@code change} sets others. */
  static Table register(TestWarehouse warehouse, Table original, Consumer<ObjectNode> change) {
    original.refresh();
    ObjectNode metadata =
        JsonUtil.parse(
            TableMetadataParser.toJson(FrozenTable.of(original).metadata()),
            ObjectNode.class::cast);
    change.accept(metadata);
    Path file =
        Path.of(original.location(), "metadata", "00099-" + UUID.randomUUID() + ".metadata.json");
    try {
      Files.writeString(file, metadata.toString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return warehouse.catalog().registerTable(warehouse.newName(), file.toString());
  }

  static ObjectNode firstPartitionField(ObjectNode metadata) {
    return (ObjectNode) metadata.at("/partition-specs/0/fields/0");
  }

  static void renumberPartitionField(ObjectNode metadata) {
    firstPartitionField(metadata).put("field-id", 1001);
    metadata.put("last-partition-id", 1001);
  }
}
