package io.sinter.engine.storage;

import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.util.LocationUtil;

/** A table at one version of its metadata, which no refresh or commit elsewhere can move. */
public final class FrozenTable extends BaseTable {
  public FrozenTable(String name, TableMetadata metadata, FileIO io) {
    super(new Operations(metadata, io), name);
  }

  public static FrozenTable of(Table table) {
    return new FrozenTable(
        table.name(), ((HasTableOperations) table).operations().current(), table.io());
  }

  public TableMetadata metadata() {
    return operations().current();
  }

  public int formatVersion() {
    return metadata().formatVersion();
  }

  /** The same table at another version. */
  public FrozenTable at(TableMetadata metadata) {
    return new FrozenTable(name(), metadata, io());
  }

  private static final class Operations extends StaticTableOperations {
    Operations(TableMetadata metadata, FileIO io) {
      super(metadata, io);
    }

    @Override
    public LocationProvider locationProvider() {
      return LocationProviders.locationsFor(current().location(), current().properties());
    }

    @Override
    public String metadataFileLocation(String fileName) {
      String standard = LocationUtil.stripTrailingSlash(current().location()) + "/metadata";
      return LocationUtil.stripTrailingSlash(
              current().property(TableProperties.WRITE_METADATA_LOCATION, standard))
          + "/"
          + fileName;
    }
  }
}
