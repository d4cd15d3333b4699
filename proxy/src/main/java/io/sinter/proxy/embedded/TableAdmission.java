package io.sinter.proxy.embedded;

import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.storage.MetadataBudget;
import io.sinter.proxy.http.HttpException;
import java.io.File;
import java.time.Duration;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Lets as many requests at a table's metadata as fit in the heap, which the embedded catalog shares
 * with the rest of Sinter. Iceberg's catalog parses the whole file anew for each request.
 */
final class TableAdmission {
  /** The JSON tree, the parsed metadata and the reply, for each byte of the file. */
  private static final int EXPANSION = 8;

  private static final int GZIP_RATIO = 10;
  private static final Duration PATIENCE = Duration.ofSeconds(100);
  private static final String USE = "the request";

  private final CatalogDatabase database;
  private final long heapBytes;
  private final MetadataBudget budget;

  TableAdmission(CatalogDatabase database, long heapBytes) {
    this.database = database;
    this.heapBytes = heapBytes;
    this.budget = new MetadataBudget(heapBytes / 2);
  }

  /** Waits for room before the request takes any lock. */
  <T> T admit(TableIdentifier table, Supplier<T> request) {
    String location = database.metadataLocation(table).orElse("");
    long fileBytes = new File(location.replaceFirst("^file:", "")).length();
    long needed = fileBytes * EXPANSION * (location.contains(".gz.") ? GZIP_RATIO : 1);
    if (needed > heapBytes / 2) {
      throw HttpException.tooLarge(
          "The metadata file of %s has %s, for which the embedded catalog needs about %s, more than half of the heap. Raise -Xmx in SINTER_JAVA_OPTS."
              .formatted(table, Units.formatSize(fileBytes), Units.formatSize(needed)));
    }
    try (MetadataBudget.Share memory = budget.newShare()) {
      if (!memory.hold(USE, needed, PATIENCE)) {
        throw new HttpException(
            429, "TooManyRequestsException", "The embedded catalog is busy with large tables.");
      }
      return request.get();
    }
  }
}
