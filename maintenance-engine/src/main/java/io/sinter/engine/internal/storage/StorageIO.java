package io.sinter.engine.internal.storage;

import static java.util.stream.Collectors.groupingBy;

import java.time.Clock;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.iceberg.io.DelegateFileIO;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.StorageCredential;
import org.apache.iceberg.io.SupportsStorageCredentials;

/**
 * Sinter's {@code io-impl}. It chooses the store by a location's scheme, and the credentials by its
 * prefix.
 */
public class StorageIO extends RoutingIO
    implements DelegateFileIO, SupportsStorageCredentials, AccountedDeletes {
  private static final LocalIO LOCAL = new LocalIO();

  private final transient Map<String, DelegateFileIO> stores = new ConcurrentHashMap<>();
  private transient StorageAccess first = new StorageAccess(Map.of(), List.of());
  private transient RenewingStorageAccess access = fixed(first);

  /** Iceberg calls this one, and then {@link #initialize}. Credentials are not renewed. */
  public StorageIO() {}

  StorageIO(StorageAccess first, Supplier<StorageAccess> source, Clock clock) {
    this.first = first;
    this.access = new RenewingStorageAccess(first, source, clock);
  }

  @Override
  public void initialize(Map<String, String> properties) {
    first =
        new StorageAccess(
            Collections.unmodifiableMap(new HashMap<>(properties)), first.credentials());
    access = fixed(first);
  }

  @Override
  public void setCredentials(List<StorageCredential> credentials) {
    first = new StorageAccess(first.properties(), List.copyOf(credentials));
    access = fixed(first);
  }

  @Override
  public Map<String, String> properties() {
    return first.properties();
  }

  @Override
  public List<StorageCredential> credentials() {
    return first.credentials();
  }

  @Override
  public void deleteFiles(Iterable<String> locations) {
    delete(BulkDeletion.toList(locations)).throwIfFailed();
  }

  @Override
  public DeletionResult delete(List<String> locations) {
    return DeletionResult.sum(
        locations.stream().collect(groupingBy(this::delegateFor)).entrySet().stream()
            .map(store -> BulkDeletion.delete(store.getKey(), store.getValue()))
            .toList());
  }

  @Override
  public void forEachOldVersion(String folder, Consumer<FileInfo> visitor) {
    BulkDeletion.forEachOldVersion(delegateFor(folder), folder, visitor);
  }

  @Override
  public Optional<String> whyForbidden(String location) {
    return BulkDeletion.whyForbidden(delegateFor(location), location);
  }

  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    return delegateFor(prefix).listPrefix(prefix);
  }

  @Override
  public void deletePrefix(String prefix) {
    delegateFor(prefix).deletePrefix(prefix);
  }

  @Override
  public void close() {
    stores.values().forEach(FileIO::close);
    stores.clear();
  }

  @Override
  protected DelegateFileIO delegateFor(String location) {
    if (LocalIO.handles(location)) {
      return LOCAL;
    }
    String scheme = location.substring(0, Math.max(0, location.indexOf(':')));
    String scope = first.scopeOf(location);
    return stores.computeIfAbsent(
        scheme + " " + scope,
        key ->
            switch (scheme) {
              case "s3", "s3a", "s3n" -> S3IO.open(access, scope);
              case "gs" -> GcsAddOn.open(first, location);
              case "abfs", "abfss", "wasb", "wasbs" -> new AzureIO(access, scope);
              default ->
                  throw new IllegalArgumentException(
                      "Cannot reach %s: it is not on local disk, S3, GCS or Azure. Put a FileIO for it into the addons directory, and name it as the catalog's io-impl."
                          .formatted(location));
            });
  }

  private static RenewingStorageAccess fixed(StorageAccess access) {
    return new RenewingStorageAccess(access, () -> access, Clock.systemUTC());
  }
}
