package io.sinter.engine.internal.storage;

import java.time.Clock;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;

/**
 * A table's operations, over storage that is confined to its roots and whose credentials are
 * renewed by loading the table again.
 */
public final class TableStorage extends ForwardingTableOperations {
  /** A catalog can name one of Iceberg's in its config, which beats Sinter's own choice. */
  private static final Set<String> REPLACED =
      Set.of(
          StorageIO.class.getName(),
          "org.apache.iceberg.io.ResolvingFileIO",
          "org.apache.iceberg.aws.s3.S3FileIO",
          "org.apache.iceberg.azure.adlsv2.ADLSFileIO",
          "org.apache.iceberg.gcp.gcs.GCSFileIO");

  private final FileIO io;

  private TableStorage(TableOperations catalog, FileIO io) {
    super(catalog);
    this.io = io;
  }

  /** The table over such storage. An {@code io-impl} of the user's own is confined, not renewed. */
  public static Table confine(BaseTable table, StorageRoots roots, Supplier<Table> reload) {
    FileIO io =
        REPLACED.contains(table.io().getClass().getName()) ? renewingIO(table, reload) : table.io();
    return new BaseTable(
        new TableStorage(table.operations(), ConfinedIO.of(io, roots)),
        table.name(),
        table.reporter());
  }

  private static FileIO renewingIO(BaseTable table, Supplier<Table> reload) {
    String uuid = table.operations().current().uuid();
    Supplier<StorageAccess> source =
        () -> {
          Table again = reload.get();
          if (!Objects.equals(FrozenTable.of(again).metadata().uuid(), uuid)) {
            throw new IllegalStateException(again.name() + " is now the name of another table");
          }
          return StorageAccess.of(again.io());
        };
    return new StorageIO(StorageAccess.of(table.io()), source, Clock.systemUTC());
  }

  @Override
  public FileIO io() {
    return io;
  }

  @Override
  public TableOperations temp(TableMetadata uncommitted) {
    return new TableStorage(super.temp(uncommitted), io);
  }
}
