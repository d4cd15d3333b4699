package io.sinter.engine.internal.plan;

import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.snapshot.UnsupportedManifests;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;

/** What Sinter cannot rewrite faithfully. */
public final class UnsupportedFeatures {
  private static final int NEWEST_FORMAT = 3;
  private static final Set<FileFormat> READABLE =
      Set.of(FileFormat.PARQUET, FileFormat.AVRO, FileFormat.ORC);

  private UnsupportedFeatures() {}

  /** Why Sinter may write no snapshot for this table. */
  public static Optional<String> whyNotWritable(FrozenTable table) {
    if (table.formatVersion() > NEWEST_FORMAT) {
      return Optional.of(
          "The table has format version %d, and Sinter writes versions 1 to %d."
              .formatted(table.formatVersion(), NEWEST_FORMAT));
    }
    if (isEncrypted(table)) {
      return Optional.of("The table is encrypted, and Sinter cannot write encrypted files.");
    }
    return Optional.empty();
  }

  public static boolean isEncrypted(FrozenTable table) {
    return table.properties().containsKey(TableProperties.ENCRYPTION_TABLE_KEY)
        || !table.metadata().encryptionKeys().isEmpty();
  }

  /** Why Sinter may rewrite no data file of this table. */
  public static Optional<String> whyNotRewritable(FrozenTable table) {
    return whyNotWritable(table)
        .or(
            () ->
                TypeUtil.indexById(table.schema().asStruct()).values().stream()
                    .filter(
                        field ->
                            field.type().typeId() == Type.TypeID.GEOMETRY
                                || field.type().typeId() == Type.TypeID.GEOGRAPHY)
                    .findFirst()
                    .map(
                        field ->
                            "The column %s has the type %s, which Sinter cannot rewrite."
                                .formatted(
                                    table.schema().findColumnName(field.fieldId()), field.type())));
  }

  /** Why the file must stay as it is. */
  public static Optional<String> whyNotRewritable(SnapshotFiles files, DataFile file) {
    return whyNotReadable(file, files.isListedTwice(file.location()))
        .or(
            () ->
                UnsupportedManifests.whyNotWritable(files.table().spec(file.specId()))
                    .map(
                        text ->
                            file.location()
                                + " is in a partition spec that Sinter cannot write. "
                                + text));
  }

  /** Why Sinter cannot tell the file's rows by their positions. */
  public static Optional<String> whyNotReadable(DataFile file, boolean listedTwice) {
    String problem = null;
    if (listedTwice) {
      problem =
          "was added to the table more than once, so its rows are read twice. Remove it and add it once.";
    } else if (file.keyMetadata() != null) {
      problem = "is encrypted.";
    } else if (!READABLE.contains(file.format())) {
      problem = "has the format " + file.format() + ", which Sinter cannot read.";
    } else if (file.recordCount() < 0 || file.recordCount() > Integer.MAX_VALUE) {
      problem =
          "is listed with %d rows, and the limit is %d."
              .formatted(file.recordCount(), Integer.MAX_VALUE);
    }
    return Optional.ofNullable(problem).map(text -> file.location() + " " + text);
  }
}
