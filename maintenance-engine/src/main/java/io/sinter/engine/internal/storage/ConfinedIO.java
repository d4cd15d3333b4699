package io.sinter.engine.internal.storage;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsBulkOperations;
import org.apache.iceberg.io.SupportsPrefixOperations;

/** The one place where locations are checked against the storage roots. Every job is above it. */
class ConfinedIO extends RoutingIO implements SupportsBulkOperations, AccountedDeletes {
  private final FileIO io;
  private final transient StorageRoots roots;

  private ConfinedIO(FileIO io, StorageRoots roots) {
    this.io = io;
    this.roots = roots;
  }

  /** It can list files if {@code io} can. */
  static FileIO of(FileIO io, StorageRoots roots) {
    return io instanceof SupportsPrefixOperations listing
        ? new WithListing(listing, roots)
        : new ConfinedIO(io, roots);
  }

  StorageRoots roots() {
    return roots;
  }

  @Override
  protected FileIO delegateFor(String location) {
    roots.require(location);
    return io;
  }

  @Override
  public void deleteFiles(Iterable<String> locations) {
    delete(BulkDeletion.toList(locations)).throwIfFailed();
  }

  @Override
  public DeletionResult delete(List<String> locations) {
    locations.forEach(roots::require);
    return BulkDeletion.delete(io, locations);
  }

  @Override
  public void forEachOldVersion(String folder, Consumer<FileInfo> visitor) {
    BulkDeletion.forEachOldVersion(io, roots.require(folder), visitor);
  }

  @Override
  public Optional<String> whyForbidden(String location) {
    return BulkDeletion.whyForbidden(io, location);
  }

  @Override
  public Map<String, String> properties() {
    return io.properties();
  }

  @Override
  public void close() {
    io.close();
  }

  private static final class WithListing extends ConfinedIO implements SupportsPrefixOperations {
    private final SupportsPrefixOperations listing;

    WithListing(SupportsPrefixOperations listing, StorageRoots roots) {
      super(listing, roots);
      this.listing = listing;
    }

    @Override
    public Iterable<FileInfo> listPrefix(String prefix) {
      return listing.listPrefix(roots().require(prefix));
    }

    @Override
    public void deletePrefix(String prefix) {
      throw new UnsupportedOperationException("Sinter deletes files only by name.");
    }
  }
}
