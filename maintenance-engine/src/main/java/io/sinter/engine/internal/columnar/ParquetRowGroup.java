package io.sinter.engine.internal.columnar;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.internal.storage.ParquetFooters;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Future;
import org.apache.iceberg.ContentFile;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.PageEncodingStats;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/**
 * A row group of a Parquet file. Its wanted chunks are on their way from storage, unless they
 * cannot all be open at once.
 */
final class ParquetRowGroup implements InputRowGroup {
  /** Reading over a gap this small is quicker than another request to object storage. */
  private static final int MAX_GAP_BYTES = 64 << 10;

  private static final int MIN_BLOCK_BYTES = 16 << 10;

  /** Before version 1.2.9, parquet-java left a dictionary's header out of the size of its chunk. */
  private static final int MAX_UNCOUNTED_BYTES = 100;

  /** A chunk's parsed entry in the footer, and its stream. */
  private static final int CHUNK_BYTES = 1 << 10;

  private final ParquetInput input;
  private final RowGroup group;
  private final int firstRow;
  private final List<ColumnMapping> mappings;
  private final @Nullable ChunkStream[] streams;
  private final List<Integer> wanted = new ArrayList<>();
  private final boolean needsSpilling;
  private long compressedBytes;

  ParquetRowGroup(ParquetInput input, RowGroup group, int firstRow, List<ColumnMapping> mappings) {
    this.input = input;
    this.group = group;
    this.firstRow = firstRow;
    this.mappings = mappings;
    this.streams = new ChunkStream[mappings.size()];
    for (int column = 0; column < mappings.size(); column++) {
      if (mappings.get(column).storedColumn() != null) {
        wanted.add(column);
        addSizeOf(chunk(column));
      }
    }
    wanted.sort(Comparator.comparingLong(this::start));
    if (hasShreddedVariants()) {
      requireRoomForVariants();
    }
    ReadLimits limits = input.limits();
    this.needsSpilling = limits.spillsAll() || (limits.spilling() != null && !fitsInMemory());
    if (!needsSpilling) {
      fetch(wanted);
    }
  }

  boolean needsSpilling() {
    return needsSpilling;
  }

  /**
   * Decodes the columns in the order of the file. While one slice is decoded, the next is fetched.
   */
  SpilledRowGroup spill() {
    try {
      SpilledRowGroup spilled =
          new SpilledRowGroup(
              file(), firstRow, rows(), compressedBytes, variantBytes(), mappings, input.limits());
      List<Integer> next = sliceFrom(0);
      fetch(next);
      for (int done = 0; done < wanted.size(); ) {
        List<Integer> slice = next;
        done += slice.size();
        next = sliceFrom(done);
        fetch(next);
        spilled.add(this, slice);
      }
      return spilled;
    } catch (RuntimeException e) {
      throw BadInputException.withFile(file(), e);
    }
  }

  ParquetInput input() {
    return input;
  }

  @Override
  public ContentFile<?> file() {
    return input.file();
  }

  @Override
  public int firstRow() {
    return firstRow;
  }

  @Override
  public int rows() {
    return (int) group.getNum_rows();
  }

  @Override
  public long compressedBytes() {
    return compressedBytes;
  }

  @Override
  public long heldBytes() {
    return Math.max(compressedBytes, variantBytes()) + (long) CHUNK_BYTES * group.getColumnsSize();
  }

  @Override
  public double decodedBytes() {
    double bytes = 0;
    try {
      for (int column = 0; column < mappings.size(); column++) {
        StoredField.Column stored = mappings.get(column).storedColumn();
        if (stored != null) {
          bytes +=
              Math.max(
                  (double) chunk(column).getTotal_uncompressed_size(),
                  plainBytes(column, stored.leaf()));
        }
      }
    } catch (RuntimeException e) {
      throw BadInputException.withFile(input.file(), e);
    }
    return bytes;
  }

  private double plainBytes(int column, LeafColumn leaf) {
    ColumnMetaData chunk = chunk(column);
    if (leaf.width() > 0) {
      return (double) leaf.width() * chunk.getNum_values();
    } else if (chunk.isSetSize_statistics()
        && chunk.getSize_statistics().isSetUnencoded_byte_array_data_bytes()) {
      return (double) chunk.getSize_statistics().getUnencoded_byte_array_data_bytes();
    }
    PageHeader first = requireNonNull(streams[column]).peekHeader();
    return first.type == PageType.DICTIONARY_PAGE && first.entries > 0
        ? (double) first.uncompressedBytes / first.entries * chunk.getNum_values()
        : 0;
  }

  @Override
  public ColumnMapping mapping(int column) {
    return mappings.get(column);
  }

  @Override
  public EntrySource open(int column, @Nullable EntrySource spare) {
    LeafColumn leaf = requireNonNull(mappings.get(column).storedColumn()).leaf();
    ChunkReader reader =
        spare instanceof ChunkReader used && used.leaf().isSameAs(leaf)
            ? used
            : new ChunkReader(leaf);
    if (streams[column] == null) {
      fetch(List.of(column));
    }
    ChunkStream stream = requireNonNull(streams[column]);
    streams[column] = null;
    reader.open(stream);
    return reader;
  }

  /** The footer's entry for the chunk that an output column is read from. */
  ColumnChunk footerChunk(int column) {
    return group.getColumns().get(requireNonNull(mappings.get(column).storedColumn()).index());
  }

  private ColumnMetaData chunk(int column) {
    return footerChunk(column).getMeta_data();
  }

  private long start(int column) {
    return ChunkStream.startOffset(chunk(column));
  }

  /** A chunk ends with its last value, so reading may be allowed to go a little further. */
  private long length(int column) {
    return Math.min(
        chunk(column).getTotal_compressed_size() + MAX_UNCOUNTED_BYTES,
        input.file().fileSizeInBytes() - start(column));
  }

  private void addSizeOf(ColumnMetaData chunk) {
    if (!Compression.canRead(chunk.getCodec())) {
      throw BadInputException.unsupported("it is compressed with " + chunk.getCodec());
    }

    long start = ChunkStream.startOffset(chunk);
    long length = chunk.getTotal_compressed_size();
    if (start < 0 || length <= 0 || start > input.file().fileSizeInBytes() - length) {
      throw new BadInputException(
          "its footer names " + length + " bytes at " + start + ", outside the file");
    }
    compressedBytes += length;
  }

  private boolean hasShreddedVariants() {
    return mappings.stream().anyMatch(ColumnMapping.Unshred.class::isInstance);
  }

  /** Shredded variants are held once they have been put together. */
  private long variantBytes() {
    return hasShreddedVariants() ? group.getTotal_byte_size() : 0;
  }

  /** Iceberg's reader holds the whole footer, and the whole chunks of the columns that it reads. */
  private void requireRoomForVariants() {
    double stored = 0;
    double open = (double) ParquetFooters.PARSED_GROWTH * input.footerBytes();
    for (ColumnChunk chunk : group.getColumns()) {
      stored += (double) chunk.getMeta_data().getTotal_compressed_size();
      open += openBytes(chunk.getMeta_data());
    }
    for (int column : wanted) {
      open -= openBytes(chunk(column));
    }
    long size = (long) stored - compressedBytes;
    input.limits().memory().require("a row group of shredded variants", size, (long) (size + open));
  }

  private boolean fitsInMemory() {
    ReadLimits limits = input.limits();
    // Where the window is divided too finely, each column has blocks beyond its share.
    double bytes =
        compressedBytes <= limits.windowBytes()
            ? 0
            : 3.0 * Math.max(0, (long) MIN_BLOCK_BYTES * wanted.size() - limits.windowBytes());
    for (int column : wanted) {
      ColumnMetaData chunk = chunk(column);
      if (chunk.getTotal_uncompressed_size() / Math.max(1, chunk.getNum_values())
          > limits.largeValueBytes()) {
        return false;
      }
      bytes += openBytes(chunk);
    }
    return limits.memory().allows(bytes);
  }

  /** About what a chunk's dictionary and one of its pages take, by what the footer says of them. */
  private static double openBytes(ColumnMetaData chunk) {
    double bytes = (double) Math.max(0, chunk.getTotal_uncompressed_size());
    double inDictionary =
        (double) Math.max(0, chunk.getData_page_offset() - ChunkStream.startOffset(chunk))
            / Math.max(1, chunk.getTotal_compressed_size());
    double dictionary = bytes * Math.min(1, inDictionary);
    long pages = 0;
    for (PageEncodingStats kind :
        requireNonNullElse(chunk.getEncoding_stats(), List.<PageEncodingStats>of())) {
      pages += kind.getPage_type() == PageType.DICTIONARY_PAGE ? 0 : kind.getCount();
    }
    return 2 * (dictionary + (bytes - dictionary) / Math.max(1, pages))
        + (double) ChunkReader.vectorBytes(chunk);
  }

  /** The next columns that may be open together whatever their pages are like, or else one. */
  private List<Integer> sliceFrom(int first) {
    double stored = 0;
    double open = 0;
    int end = first;
    for (; end < wanted.size(); end++) {
      ColumnMetaData chunk = chunk(wanted.get(end));
      stored += (double) chunk.getTotal_compressed_size();
      open += 3.0 * chunk.getTotal_uncompressed_size() + SpilledRowGroup.WRITER_BYTES;
      if (end > first
          && (stored > input.limits().windowBytes()
              || open > input.limits().memory().bytes() / 2.0)) {
        break;
      }
    }
    return wanted.subList(first, end);
  }

  private void fetch(List<Integer> columns) {
    long bytes = 0;
    for (int column : columns) {
      bytes += chunk(column).getTotal_compressed_size();
    }
    if (bytes <= input.limits().windowBytes()) {
      fetchCoalesced(columns);
      return;
    }
    double share = input.limits().windowBytes() / (double) bytes;
    for (int column : columns) {
      int block = (int) (length(column) * share);
      streams[column] =
          new ChunkStream(input, chunk(column), length(column), Math.max(MIN_BLOCK_BYTES, block));
    }
  }

  private void fetchCoalesced(List<Integer> columns) {
    for (int first = 0; first < columns.size(); ) {
      long start = start(columns.get(first));
      long end = start;
      int next = first;
      for (; next < columns.size() && start(columns.get(next)) <= end + MAX_GAP_BYTES; next++) {
        end = Math.max(end, start(columns.get(next)) + length(columns.get(next)));
      }
      Future<ByteCursor> range = input.fetch(start, Math.toIntExact(end - start));
      for (int column : columns.subList(first, next)) {
        streams[column] = new ChunkStream(input, chunk(column), length(column), range, start);
      }
      first = next;
    }
  }
}
