package io.sinter.engine.internal.storage;

import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;

/** Iceberg's generic reader, for the few reads that must not, or cannot, be Sinter's own. */
public final class GenericRows {
  private GenericRows() {}

  /** Some columns of every row, with no deletes applied and no partition value filled in. */
  public static CloseableIterable<Record> open(Table table, ContentFile<?> file, Schema columns) {
    InputFile input = table.io().newInputFile(file.location(), file.fileSizeInBytes());
    ReadBuilder<Record, ?> builder =
        FormatModelRegistry.readBuilder(file.format(), Record.class, input);
    FrozenTable.of(table).nameMapping().ifPresent(builder::withNameMapping);
    return builder.project(columns).build();
  }
}
