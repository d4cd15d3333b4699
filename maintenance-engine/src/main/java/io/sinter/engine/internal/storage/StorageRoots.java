package io.sinter.engine.internal.storage;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.StorageCredential;

/** The folders outside which Sinter reads, writes and deletes nothing for a table. */
public final class StorageRoots {
  private final List<String> roots;

  private StorageRoots(List<String> roots) {
    this.roots = roots;
  }

  /** The folders that an admin has named. */
  public static StorageRoots of(List<String> folders) {
    return new StorageRoots(folders.stream().map(Locations::resolved).distinct().toList());
  }

  /**
   * What the catalog itself vouches for: the bucket to which it wrote the table's metadata, and
   * what it vends credentials for. An owner who takes the table to another bucket thereby loses the
   * first, so no data crosses between them.
   */
  public static StorageRoots providedByCatalog(Table table) {
    return of(
        Stream.concat(
                Stream.of(bucketOf(table)),
                StorageAccess.of(table.io()).credentials().stream()
                    .map(StorageCredential::prefix)
                    .filter(Locations::isAbsolute))
            .toList());
  }

  /**
   * For finding out which files a table names, even one that lies outside the named roots. In S3
   * and GCS a location cannot choose the server, so any bucket will do.
   */
  public static StorageRoots forManifestsOf(Table table, List<String> named) {
    return new StorageRoots(
        Stream.of(
                providedByCatalog(table).roots.stream(),
                of(named).roots.stream(),
                Stream.of("s3:/", "gs:/").filter(bucketOf(table)::startsWith))
            .flatMap(each -> each)
            .toList());
  }

  private static String bucketOf(Table table) {
    TableMetadata metadata = FrozenTable.of(table).metadata();
    return Locations.root(
        Locations.canonical(
            requireNonNullElse(metadata.metadataFileLocation(), metadata.location())));
  }

  /** Whether the table's storage would let Sinter at this location. */
  public static boolean allows(FileIO io, String location) {
    return !(io instanceof ConfinedIO confined) || confined.roots().contains(location);
  }

  boolean contains(String location) {
    String path = Locations.canonical(location);
    if (path.startsWith("file:")) {
      return roots.stream()
          .anyMatch(
              root -> root.equals("file://") || Locations.isWithin(Locations.realPath(path), root));
    }
    // Some stores and clients resolve "..", and others take it for a name.
    return !(path + "/").contains("/../")
        && roots.stream().anyMatch(root -> Locations.isWithin(path, root));
  }

  /** Gives the location back, or throws {@link IllegalStateException}. */
  String require(String location) {
    if (!contains(location)) {
      throw new IllegalStateException(
          "%s is outside the catalog's storage roots (%s). An admin can add its directory to storage-roots."
              .formatted(location, String.join(", ", roots)));
    }
    return location;
  }
}
