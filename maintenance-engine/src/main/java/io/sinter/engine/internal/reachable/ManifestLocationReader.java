package io.sinter.engine.internal.reachable;

import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.storage.Causes;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Reads just the locations from manifest lists and manifests. Avro takes a file that was cut short
 * for a complete one with fewer entries, and the rest would pass for garbage, so each is checked.
 */
public final class ManifestLocationReader {
  /** Any client can name any file as a manifest, and each is read whole. */
  private static final int MAX_BYTES = 256 << 20;

  private static final int SYNC_BYTES = 16;
  private static final int DELETED = 2;
  private static final Schema LIST =
      new Schema(
          ManifestFile.PATH,
          ManifestFile.LENGTH,
          ManifestFile.ADDED_FILES_COUNT.asOptional(),
          ManifestFile.EXISTING_FILES_COUNT.asOptional());
  private static final Schema ENTRY =
      new Schema(
          Types.NestedField.required(0, "status", Types.IntegerType.get()),
          Types.NestedField.required(
              2, "data_file", Types.StructType.of(DataFile.FILE_PATH, DataFile.FILE_SIZE)));

  /** A manifest, and how many live files it is known to hold at least. */
  public record Manifest(SizedFile file, long liveFiles) {}

  /** The manifests of a snapshot. Early writers of format version 1 wrote no list. */
  public record ManifestList(@Nullable SizedFile file, List<Manifest> manifests) {}

  private ManifestLocationReader() {}

  public static ManifestList manifests(FileIO io, Snapshot snapshot) {
    String location = snapshot.manifestListLocation();
    List<Manifest> manifests = new ArrayList<>();
    if (location == null) {
      snapshot
          .allManifests(io)
          .forEach(manifest -> manifests.add(new Manifest(new SizedFile(manifest.path(), -1), 0)));
      return new ManifestList(null, manifests);
    }
    long bytes =
        read(
            io,
            location,
            LIST,
            row ->
                manifests.add(
                    new Manifest(
                        new SizedFile(row.get(0, String.class), row.get(1, Long.class)),
                        (long) requireNonNullElse(row.get(2, Integer.class), 0)
                            + requireNonNullElse(row.get(3, Integer.class), 0))));
    if (manifests.isEmpty()
        && snapshot.summary() != null
        && !snapshot
            .summary()
            .getOrDefault(SnapshotSummary.TOTAL_DATA_FILES_PROP, "0")
            .equals("0")) {
      throw new DamagedManifestException(location, "it is empty, although its snapshot has files");
    }
    return new ManifestList(new SizedFile(location, bytes), manifests);
  }

  public static List<SizedFile> liveFiles(FileIO io, Manifest manifest) {
    String location = manifest.file().location();
    List<SizedFile> files = new ArrayList<>();
    read(
        io,
        location,
        ENTRY,
        entry -> {
          if (entry.get(0, Integer.class) != DELETED) {
            StructLike file = entry.get(1, StructLike.class);
            files.add(new SizedFile(file.get(0, String.class), file.get(1, Long.class)));
          }
        });
    if (files.size() < manifest.liveFiles()) {
      throw new DamagedManifestException(
          location,
          "it holds %d live files, and should hold %d"
              .formatted(files.size(), manifest.liveFiles()));
    }
    return files;
  }

  /** Gives the file's size. */
  private static long read(
      FileIO io, String location, Schema columns, Consumer<StructLike> visitor) {
    try (InputStream stream = io.newInputFile(location).newStream()) {
      byte[] bytes = stream.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new IOException("it is larger than " + Units.formatSize(MAX_BYTES));
      }
      if (!endsWithSync(bytes)) {
        throw new DamagedManifestException(location, "it is truncated or damaged");
      }
      try (CloseableIterable<StructLike> rows =
          InternalData.read(FileFormat.AVRO, new InMemoryInputFile(location, bytes))
              .project(columns)
              .build()) {
        rows.forEach(visitor);
      } catch (AvroRuntimeException | UncheckedIOException | IndexOutOfBoundsException e) {
        throw new DamagedManifestException(location, Causes.describe(e));
      }
      return bytes.length;
    } catch (DamagedManifestException e) {
      throw e;
    } catch (NotFoundException e) {
      throw new NotFoundException(e, "Cannot read %s: it does not exist", location);
    } catch (IOException | RuntimeException e) {
      throw new IllegalStateException("Cannot read " + location + ": " + e.getMessage(), e);
    }
  }

  /** The header and every block end in the same marker. */
  private static boolean endsWithSync(byte[] bytes) {
    BinaryDecoder header = DecoderFactory.get().binaryDecoder(bytes, null);
    byte[] sync = new byte[SYNC_BYTES];
    try {
      header.skipFixed(DataFileConstants.MAGIC.length);
      for (long entries = header.skipMap(); entries > 0; entries = header.skipMap()) {
        for (long entry = 0; entry < entries; entry++) {
          header.skipString();
          header.skipBytes();
        }
      }
      header.readFixed(sync);
    } catch (IOException | AvroRuntimeException e) {
      return false;
    }
    return Arrays.equals(sync, 0, SYNC_BYTES, bytes, bytes.length - SYNC_BYTES, bytes.length);
  }
}
