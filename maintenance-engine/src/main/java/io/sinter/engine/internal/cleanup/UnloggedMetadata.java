package io.sinter.engine.internal.cleanup;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import io.sinter.engine.internal.ownership.CrossTableReferences;
import io.sinter.engine.internal.reachable.ReachableFiles;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Json;
import io.sinter.engine.internal.storage.Locations;
import io.sinter.engine.internal.storage.MetadataFiles;
import io.sinter.engine.internal.storage.Parallel;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;

/**
 * The metadata files in a table's folder that are not in its log. Most are its own, which fell off
 * the log. Others give away a table in the same folder that none of Sinter's catalogs lists.
 */
final class UnloggedMetadata {
  private static final Pattern VERSION = Pattern.compile("v?(\\d{1,9})[-.].*");
  private static final Comparator<FileInfo> BY_VERSION =
      Comparator.<FileInfo>comparingLong(file -> version(file.location()))
          .thenComparingLong(FileInfo::createdAtMillis);

  private final List<FileInfo> own = new ArrayList<>();
  private final Map<String, List<FileInfo>> ofUnlisted = new TreeMap<>();

  /** It reads the start of each file. */
  UnloggedMetadata(
      FrozenTable table,
      List<FileInfo> files,
      CrossTableReferences references,
      Runnable checkpoint) {
    List<Optional<String>> uuids =
        Parallel.map(
            files,
            file -> {
              checkpoint.run();
              return uuidIn(table.io(), file.location());
            });
    for (int index = 0; index < files.size(); index++) {
      String uuid =
          uuids
              .get(index)
              .filter(one -> !one.equalsIgnoreCase(table.metadata().uuid()))
              .orElse(null);
      if (uuid == null) {
        own.add(files.get(index));
      } else if (!references.hasTable(uuid)) {
        ofUnlisted.computeIfAbsent(uuid, key -> new ArrayList<>()).add(files.get(index));
      }
    }
  }

  /** Counts all that the unlisted tables need as needed, and gives a warning about each. */
  List<String> addUnlistedTablesTo(ReachableFiles live, FileIO io, Predicate<FileInfo> isOld) {
    List<String> warnings = new ArrayList<>();
    ofUnlisted.forEach(
        (uuid, versions) -> {
          FileInfo newest = Collections.max(versions, BY_VERSION);
          String text =
              "%s is the metadata of a table that no catalog lists (UUID %s). If that table was dropped, delete its metadata files, and its other files become orphans."
                  .formatted(newest.location(), uuid);
          try {
            TableMetadata other = MetadataFiles.read(io, newest.location());
            if (isOld.test(newest) && wasPurged(other, io)) {
              return;
            }
            live.add(other);
          } catch (CancellationException e) {
            throw e;
          } catch (RuntimeException e) {
            throw new IllegalStateException(
                "Nothing is deleted. " + text + " Sinter cannot tell which files it needs", e);
          }
          versions.forEach(version -> live.addFile(version.location()));
          warnings.add("Leaving another table's files. " + text);
        });
    return warnings;
  }

  /** A purge leaves behind the versions that had fallen off the log. */
  private static boolean wasPurged(TableMetadata table, FileIO io) {
    return Optional.ofNullable(table.currentSnapshot())
        .map(Snapshot::manifestListLocation)
        .filter(list -> !io.newInputFile(list).exists())
        .isPresent();
  }

  /**
   * A version of this table that another catalog may have written, going by the table as it was
   * loaded after the listing. A commit that is under way has a young file one version ahead.
   */
  Optional<String> findNewerVersion(TableMetadata table, Predicate<FileInfo> isOld) {
    long current = version(requireNonNullElse(table.metadataFileLocation(), ""));
    return own.stream()
        .max(BY_VERSION)
        .filter(
            file -> current >= 0 && version(file.location()) > current + (isOld.test(file) ? 0 : 1))
        .map(FileInfo::location);
  }

  /** Empty for what a failed write left, and for a file that is gone. */
  private static Optional<String> uuidIn(FileIO io, String location) {
    try (InputStream stored = io.newInputFile(location).newStream();
        JsonParser json =
            Json.MAPPER.createParser(
                location.endsWith(".gz.metadata.json") || location.endsWith(".gz")
                    ? new GZIPInputStream(stored)
                    : stored)) {
      json.nextToken();
      for (String field; (field = json.nextFieldName()) != null; json.skipChildren()) {
        String value = json.nextTextValue();
        if (field.equals("table-uuid")) {
          return Optional.ofNullable(value);
        }
      }
      return Optional.empty();
    } catch (NotFoundException | JsonProcessingException | ZipException | EOFException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + location, e);
    }
  }

  private static long version(String location) {
    Matcher name = VERSION.matcher(Locations.name(location));
    return name.matches() ? Long.parseLong(name.group(1)) : -1;
  }
}
