package io.sinter.engine.internal.storage;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.StreamSupport;
import org.apache.iceberg.io.BulkDeletionFailureException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsBulkOperations;

/** Deletes many files from any storage, and says what became of each. */
public final class BulkDeletion {
  private BulkDeletion() {}

  /** Tries every file. Storage that cannot tell is taken to free what it deletes. */
  public static DeletionResult delete(FileIO io, List<String> locations) {
    if (io instanceof AccountedDeletes accounted) {
      return accounted.delete(locations);
    }
    // A bulk failure does not say which files it concerns, or why.
    return deleteAtOnce(io, locations) ? DeletionResult.ALL_GONE : each(locations, io::deleteFile);
  }

  /** Why no attempt to delete this file can succeed, in words that follow "because". */
  public static Optional<String> whyForbidden(FileIO io, String location) {
    return io instanceof AccountedDeletes accounted
        ? accounted.whyForbidden(location)
        : Optional.empty();
  }

  /**
   * Visits what storage keeps of the deleted and overwritten files in a folder, each with the time
   * at which it last changed.
   *
   * @throws UnsupportedOperationException if Sinter cannot ask this storage
   */
  public static void forEachOldVersion(FileIO io, String folder, Consumer<FileInfo> visitor) {
    if (io instanceof AccountedDeletes accounted) {
      accounted.forEachOldVersion(folder, visitor);
    } else if (!LocalIO.handles(folder)) {
      throw cannotListVersions(folder);
    }
  }

  static UnsupportedOperationException cannotListVersions(String folder) {
    return new UnsupportedOperationException(
        "It lists old versions only on S3. Check the versioning and soft deletion of "
            + folder
            + ".");
  }

  static DeletionResult each(List<String> locations, Consumer<String> delete) {
    return DeletionResult.ofEach(
        locations,
        location -> {
          delete.accept(location);
          return DeletionResult.Space.FREED;
        });
  }

  static List<String> toList(Iterable<String> locations) {
    return StreamSupport.stream(locations.spliterator(), false).toList();
  }

  private static boolean deleteAtOnce(FileIO io, List<String> locations) {
    if (!(io instanceof SupportsBulkOperations bulk)) {
      return false;
    }
    try {
      bulk.deleteFiles(locations);
      return true;
    } catch (BulkDeletionFailureException e) {
      return false;
    }
  }
}
