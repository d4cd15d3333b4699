package io.sinter.engine.internal.cleanup;

import io.sinter.engine.internal.storage.Locations;
import io.sinter.engine.internal.storage.Parallel;
import java.util.List;
import java.util.Optional;
import java.util.stream.StreamSupport;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.util.LocationUtil;

/**
 * Recognises a folder that Delta Lake, Hudi or Paimon manages. Iceberg metadata there is a copy
 * that lags, so it does not say which files are needed.
 */
final class OtherTableFormats {
  /** The format and the folder of its table. */
  record Found(String format, String folder) {
    String owner() {
      return "a " + format + " table, at " + folder;
    }
  }

  /**
   * @param log where its log lies in a table's folder
   * @param entry how the log's entries begin
   * @param witnesses entries of which one is always there, for a FileIO that cannot list
   */
  private record Format(String name, String log, String entry, List<String> witnesses) {}

  private static final List<Format> FORMATS =
      List.of(
          new Format(
              "Delta Lake",
              "/_delta_log/",
              "",
              List.of("00000000000000000000.json", "_last_checkpoint")),
          new Format("Hudi", "/.hoodie/", "", List.of("hoodie.properties")),
          new Format("Paimon", "/schema/", "schema-", List.of("schema-0")),
          new Format("Paimon", "/snapshot/", "snapshot-", List.of()));

  /** An ordinary folder that is called like a log is not listed to its end. */
  private static final int MAX_LISTED = 100;

  private OtherTableFormats() {}

  /** The table to whose log a listed file belongs. */
  static Optional<Found> fromLogEntry(String path) {
    for (Format format : FORMATS) {
      int at = path.indexOf(format.log());
      if (at >= 0 && path.startsWith(format.entry(), at + format.log().length())) {
        return Optional.of(new Found(format.name(), path.substring(0, at)));
      }
    }
    return Optional.empty();
  }

  /** Throws if the storage does not let Sinter look. */
  static Optional<Found> detect(FileIO io, String folder) {
    if (Locations.isInS3Tables(folder)) {
      // It holds only Iceberg tables, and cannot be listed.
      return Optional.empty();
    }
    return Parallel.map(
            FORMATS,
            format ->
                Optional.of(new Found(format.name(), folder))
                    .filter(found -> hasLog(io, folder, format)))
        .stream()
        .flatMap(Optional::stream)
        .findFirst();
  }

  private static boolean hasLog(FileIO io, String folder, Format format) {
    String log = LocationUtil.stripTrailingSlash(folder) + format.log();
    return io instanceof SupportsPrefixOperations listing
        ? StreamSupport.stream(listing.listPrefix(log).spliterator(), false)
            .limit(MAX_LISTED)
            .anyMatch(file -> file.location().contains(format.log() + format.entry()))
        : format.witnesses().stream().anyMatch(name -> io.newInputFile(log + name).exists());
  }
}
