package io.sinter.engine.internal.storage;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.LongConsumer;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.jspecify.annotations.Nullable;

/** A catalog's answer with a table's metadata, whose cost is known before any of it is parsed. */
public final class LoadedTable {
  private static final int PIECE_BYTES = 64 << 10;

  /** What Iceberg's objects take for each value of a snapshot or a column, beside its text. */
  private static final int BYTES_PER_VALUE = 48;

  /**
   * Only a caller whom the catalog has just sent the same bytes can form a key, so nobody gets
   * metadata here that it may not load. An entry lasts while some commit uses it.
   */
  private static final Cache<SharedKey, TableMetadata> SHARED =
      Caffeine.newBuilder().weakValues().build();

  private record SharedKey(String table, @Nullable String location, String digest) {}

  /**
   * One state of a table.
   *
   * @param order grows with each commit that adds a snapshot
   */
  public record Version(String digest, long order) {}

  /** A snapshot's place in the history. */
  public record SnapshotLink(long id, @Nullable Long parentId) {}

  private final String table;
  private final byte[] json;
  private final MetadataOutline outline;
  private final long memoryBytes;
  private @Nullable Version version;

  private LoadedTable(String table, byte[] json, MetadataOutline outline, long memoryBytes) {
    this.table = table;
    this.json = json;
    this.outline = outline;
    this.memoryBytes = memoryBytes;
  }

  /**
   * Reads an answer to its end.
   *
   * @param table names it in messages, and tells it from the tables of other catalogs
   * @param hold told how much memory is needed in all, before that is taken. It may wait or throw.
   *     It is told zero once the answer is known to be too large
   * @throws MetadataTooLargeException if it needs more than {@code room}
   * @throws IOException if it is cut off, or is not a JSON object
   */
  public static LoadedTable read(String table, InputStream answer, long room, LongConsumer hold)
      throws IOException {
    // An array cannot be longer than half of this.
    long most = Math.min(room, 0xF000_0000L);
    List<byte[]> pieces = new ArrayList<>();
    long length = 0;
    long needed = 0;
    for (byte[] piece = answer.readNBytes(PIECE_BYTES);
        piece.length > 0;
        piece = answer.readNBytes(PIECE_BYTES)) {
      length += piece.length;
      needed += 2L * piece.length + BYTES_PER_VALUE * Json.countValues(piece);
      if (needed <= most) {
        hold.accept(needed);
        pieces.add(piece);
      } else if (!pieces.isEmpty()) {
        pieces.clear();
        hold.accept(0);
      }
    }
    if (needed > most) {
      throw new MetadataTooLargeException(table, length, needed, most);
    }
    ByteBuffer whole = ByteBuffer.allocate((int) length);
    pieces.forEach(whole::put);
    pieces.clear();
    MetadataOutline outline = new MetadataOutline(whole.array());
    needed += outline.nestedNameBytes();
    if (needed > most) {
      throw new MetadataTooLargeException(table, length, needed, most);
    }
    hold.accept(needed);
    return new LoadedTable(table, whole.array(), outline, needed);
  }

  /** The whole answer. Its long arrays are parsed anew each time that they are read. */
  public JsonNode json() {
    return outline.root();
  }

  /** The whole answer as the catalog sent it. The caller must not change it. */
  public byte[] bytes() {
    return json;
  }

  public boolean hasMetadata() {
    return json().path("metadata").isObject();
  }

  /** The metadata as the catalog sent it. */
  public ByteBuffer metadataJson() {
    return ByteBuffer.wrap(json, outline.metadataStart(), outline.metadataLength());
  }

  public long memoryBytes() {
    return memoryBytes;
  }

  /** Known even of metadata that Iceberg's parser refuses. */
  public List<SnapshotLink> snapshots() {
    return outline.snapshots();
  }

  public Version version() {
    if (version == null) {
      JsonNode metadata = json().path("metadata");
      // Format version 1 has no sequence numbers.
      long sequenceNumber = metadata.path("last-sequence-number").asLong();
      version =
          new Version(
              digest(),
              sequenceNumber > 0 ? sequenceNumber : metadata.path("last-updated-ms").asLong());
    }
    return version;
  }

  /** One copy for all who have loaded this version of the table. */
  public TableMetadata metadata() {
    String location = json().path("metadata-location").textValue();
    return SHARED.get(
        new SharedKey(table, location, version().digest()),
        key -> TableMetadataParser.fromJson(location, json().path("metadata")));
  }

  private String digest() {
    MessageDigest digest = Digests.sha256();
    digest.update(metadataJson());
    return HexFormat.of().formatHex(digest.digest());
  }
}
