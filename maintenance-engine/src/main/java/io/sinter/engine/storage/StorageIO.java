package io.sinter.engine.storage;

import static java.util.stream.Collectors.groupingBy;

import java.time.Clock;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.StreamSupport;
import org.apache.iceberg.io.DelegateFileIO;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.StorageCredential;
import org.apache.iceberg.io.SupportsStorageCredentials;

/**
 * Sinter's {@code io-impl}. It chooses the store by a location's scheme, and the credentials by its
 * prefix.
 */
public class StorageIO implements DelegateFileIO, SupportsStorageCredentials {
  private static final LocalIO LOCAL = new LocalIO();

  private final transient Map<String, DelegateFileIO> stores = new ConcurrentHashMap<>();
  private transient Grant first = new Grant(Map.of(), List.of());
  private transient RenewedGrant grants = fixed(first);

  /** Iceberg calls this one, and then {@link #initialize}. Credentials are not renewed. */
  public StorageIO() {}

  StorageIO(Grant first, Supplier<Grant> source, Clock clock) {
    this.first = first;
    this.grants = new RenewedGrant(first, source, clock);
  }

  @Override
  public void initialize(Map<String, String> properties) {
    first = new Grant(Collections.unmodifiableMap(new HashMap<>(properties)), first.credentials());
    grants = fixed(first);
  }

  @Override
  public void setCredentials(List<StorageCredential> credentials) {
    first = new Grant(first.properties(), List.copyOf(credentials));
    grants = fixed(first);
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
  public InputFile newInputFile(String location) {
    return storeOf(location).newInputFile(location);
  }

  @Override
  public InputFile newInputFile(String location, long length) {
    return storeOf(location).newInputFile(location, length);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return storeOf(location).newOutputFile(location);
  }

  @Override
  public void deleteFile(String location) {
    storeOf(location).deleteFile(location);
  }

  @Override
  public void deleteFiles(Iterable<String> locations) {
    StreamSupport.stream(locations.spliterator(), false)
        .collect(groupingBy(this::storeOf))
        .forEach(DelegateFileIO::deleteFiles);
  }

  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    return storeOf(prefix).listPrefix(prefix);
  }

  @Override
  public void deletePrefix(String prefix) {
    storeOf(prefix).deletePrefix(prefix);
  }

  @Override
  public void close() {
    stores.values().forEach(FileIO::close);
    stores.clear();
  }

  private DelegateFileIO storeOf(String location) {
    if (LocalIO.handles(location)) {
      return LOCAL;
    }
    String scheme = location.substring(0, Math.max(0, location.indexOf(':')));
    String scope = first.scopeOf(location);
    return stores.computeIfAbsent(
        scheme + " " + scope,
        key ->
            switch (scheme) {
              case "s3", "s3a", "s3n" -> S3IO.open(grants, scope);
              case "gs" -> AddOn.GCS.open(first, location);
              case "abfs", "abfss", "wasb", "wasbs" -> AddOn.AZURE.open(first, location);
              default ->
                  throw new IllegalArgumentException(
                      "Cannot reach %s: it is not on local disk, S3, GCS or Azure. Put a FileIO for it into the folder addons, and name it as the catalog's io-impl."
                          .formatted(location));
            });
  }

  private static RenewedGrant fixed(Grant grant) {
    return new RenewedGrant(grant, () -> grant, Clock.systemUTC());
  }
}
