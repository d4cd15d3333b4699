package io.sinter.engine.internal.columnar;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Future;
import org.apache.iceberg.ContentFile;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/** A row group of a Parquet file, whose wanted chunks are on their way from storage. */
final class ParquetRowGroup implements InputRowGroup {
  /** Reading over a gap this small is quicker than another request to object storage. */
  private static final int MAX_GAP_BYTES = 64 << 10;

  private static final int MIN_BLOCK_BYTES = 16 << 10;

  /** Before version 1.2.9, parquet-java left a dictionary's header out of the size of its chunk. */
  private static final int MAX_UNCOUNTED_BYTES = 100;

  private final ParquetInput input;
  private final RowGroup group;
  private final int firstRow;
  private final List<ColumnMapping> mappings;
  private final @Nullable ChunkStream[] streams;
  private long compressedBytes;

  ParquetRowGroup(ParquetInput input, RowGroup group, int firstRow, List<ColumnMapping> mappings) {
    this.input = input;
    this.group = group;
    this.firstRow = firstRow;
    this.mappings = mappings;
    this.streams = new ChunkStream[mappings.size()];
    List<Integer> wanted = new ArrayList<>();
    for (int column = 0; column < mappings.size(); column++) {
      if (mappings.get(column).storedColumn() != null) {
        wanted.add(column);
        addSizeOf(chunk(column));
      }
    }
    wanted.sort(Comparator.comparingLong(this::start));
    if (compressedBytes <= input.limits().windowBytes()) {
      fetchCoalesced(wanted);
    } else {
      double share = input.limits().windowBytes() / (double) compressedBytes;
      for (int column : wanted) {
        int block = (int) (length(column) * share);
        streams[column] =
            new ChunkStream(input, chunk(column), length(column), Math.max(MIN_BLOCK_BYTES, block));
      }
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

  /** Shredded variants are held once they have been put together. */
  @Override
  public long heldBytes() {
    return mappings.stream().anyMatch(ColumnMapping.Unshred.class::isInstance)
        ? Math.max(compressedBytes, group.getTotal_byte_size())
        : compressedBytes;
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

  private void fetchCoalesced(List<Integer> wanted) {
    for (int first = 0; first < wanted.size(); ) {
      long start = start(wanted.get(first));
      long end = start;
      int next = first;
      for (; next < wanted.size() && start(wanted.get(next)) <= end + MAX_GAP_BYTES; next++) {
        end = Math.max(end, start(wanted.get(next)) + length(wanted.get(next)));
      }
      Future<ByteCursor> range = input.fetch(start, Math.toIntExact(end - start));
      for (int column : wanted.subList(first, next)) {
        streams[column] = new ChunkStream(input, chunk(column), length(column), range, start);
      }
      first = next;
    }
  }
}
