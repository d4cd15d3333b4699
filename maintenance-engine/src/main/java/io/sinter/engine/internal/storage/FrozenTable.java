package io.sinter.engine.internal.storage;

import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.util.LocationUtil;
import org.jspecify.annotations.Nullable;

/**
 * A table at one version of its metadata, which no refresh or commit elsewhere can move.
 *
 * <p>Its partition specs keep the types of columns that were dropped. Those of {@link #metadata} do
 * not, and must not be used to read or write partition values.
 */
public final class FrozenTable extends BaseTable {
  /** Keeps tables apart in caches. A table that was registered twice has one identity. */
  public record Identity(@Nullable String uuid, String location) {}

  private final transient Map<Integer, PartitionSpec> restored = new ConcurrentHashMap<>();

  public FrozenTable(String name, TableMetadata metadata, FileIO io) {
    super(new Operations(metadata, io), name);
  }

  public static FrozenTable of(Table table) {
    return new FrozenTable(
        table.name(), ((HasTableOperations) table).operations().current(), table.io());
  }

  /** Loads a table again, and makes sure that it is still the same one. */
  public static FrozenTable reload(Table table) {
    return reload(table, table.uuid());
  }

  /** Loads a table again, and makes sure that it has this UUID. */
  public static FrozenTable reload(Table table, UUID uuid) {
    TableMetadata newest = ((HasTableOperations) table).operations().refresh();
    FrozenTable head = new FrozenTable(table.name(), newest, table.io());
    if (!uuid.equals(head.uuid())) {
      throw new IllegalStateException(
          "Cannot maintain " + table.name() + ": it was dropped and created again.");
    }
    return head;
  }

  public TableMetadata metadata() {
    return operations().current();
  }

  public int formatVersion() {
    return metadata().formatVersion();
  }

  /** As in Iceberg, any value of {@code gc.enabled} but "true" turns deletion off. */
  public boolean isGcEnabled() {
    return metadata()
        .propertyAsBoolean(TableProperties.GC_ENABLED, TableProperties.GC_ENABLED_DEFAULT);
  }

  public Optional<NameMapping> nameMapping() {
    try {
      return Optional.ofNullable(properties().get(TableProperties.DEFAULT_NAME_MAPPING))
          .map(NameMappingParser::fromJson);
    } catch (RuntimeException e) {
      throw new IllegalArgumentException(
          "The table property %s is not a valid name mapping. Correct or remove it"
              .formatted(TableProperties.DEFAULT_NAME_MAPPING),
          e);
    }
  }

  public Identity identity() {
    return new Identity(metadata().uuid(), location());
  }

  public PartitionSpec spec(int specId) {
    PartitionSpec spec = metadata().spec(specId);
    if (spec == null) {
      throw new IllegalArgumentException(name() + " has no partition spec " + specId);
    }
    return restored.computeIfAbsent(specId, id -> DroppedPartitionColumns.restore(this, spec));
  }

  @Override
  public PartitionSpec spec() {
    return spec(metadata().defaultSpecId());
  }

  @Override
  public Map<Integer, PartitionSpec> specs() {
    if (restored.size() < metadata().specs().size()) {
      metadata().specsById().keySet().forEach(this::spec);
    }
    return Collections.unmodifiableMap(restored);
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
