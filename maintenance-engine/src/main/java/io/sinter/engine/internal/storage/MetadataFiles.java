package io.sinter.engine.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.io.FileIO;

/** Reads metadata files from storage, where any client can have put one of any size. */
public final class MetadataFiles {
  /** The most that {@code metadata-memory} can allow a table. */
  private static final long MAX_BYTES = Runtime.getRuntime().maxMemory() / 4;

  private MetadataFiles() {}

  /** Throws {@link UncheckedIOException} for a file that is not JSON, or does not fit. */
  public static TableMetadata read(FileIO io, String location) {
    return TableMetadataParser.fromJson(location, readJson(io, location));
  }

  /** The same for a caller that needs neither snapshots nor schemas, which stay unparsed. */
  public static JsonNode readJson(FileIO io, String location) {
    return readJson(io, location, MAX_BYTES);
  }

  static JsonNode readJson(FileIO io, String location, long room) {
    boolean gzip =
        TableMetadataParser.Codec.fromFileName(location) == TableMetadataParser.Codec.GZIP;
    try (InputStream stored = io.newInputFile(location).newStream();
        InputStream plain = gzip ? new GZIPInputStream(stored) : stored) {
      InputStream answer =
          new SequenceInputStream(
              Collections.enumeration(List.of(text("{\"metadata\":"), plain, text("}"))));
      return LoadedTable.read(location, answer, room, bytes -> {}).json().path("metadata");
    } catch (MetadataTooLargeException e) {
      throw new UncheckedIOException(
          "Cannot read " + location,
          new IOException(
              "its %s of JSON need more than the %s of memory that a metadata file may take, which is a quarter of the heap. Raise -Xmx"
                  .formatted(
                      MetadataTooLargeException.megabytes(e.jsonBytes),
                      MetadataTooLargeException.megabytes(room))));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + location, e);
    }
  }

  private static InputStream text(String text) {
    return new ByteArrayInputStream(text.getBytes(UTF_8));
  }
}
