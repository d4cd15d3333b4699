package io.sinter.engine.columnar;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.storage.Records;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Future;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/** A row group of an input, whose wanted chunks are on their way from storage. */
final class InputRowGroup {
  /** Reading over a gap this small is quicker than another request to object storage. */
  private static final int MAX_GAP_BYTES = 64 << 10;

  private static final int MIN_BLOCK_BYTES = 16 << 10;

  private final ParquetInput input;
  private final RowGroup group;
  private final int firstRow;
  private final List<Recipe> recipes;
  private final @Nullable ChunkStream[] streams;
  private long compressedBytes;

  InputRowGroup(ParquetInput input, RowGroup group, int firstRow, List<Recipe> recipes) {
    this.input = input;
    this.group = group;
    this.firstRow = firstRow;
    this.recipes = recipes;
    this.streams = new ChunkStream[recipes.size()];
    List<Integer> wanted = new ArrayList<>();
    for (int column = 0; column < recipes.size(); column++) {
      if (recipes.get(column).stored() != null) {
        wanted.add(column);
        count(chunk(column));
      }
    }
    wanted.sort(Comparator.comparingLong(this::start));
    if (compressedBytes <= input.limits().windowBytes()) {
      fetchTogether(wanted);
    } else {
      double share = input.limits().windowBytes() / (double) compressedBytes;
      for (int column : wanted) {
        int block = (int) (chunk(column).getTotal_compressed_size() * share);
        streams[column] = new ChunkStream(input, chunk(column), Math.max(MIN_BLOCK_BYTES, block));
      }
    }
  }

  ParquetInput input() {
    return input;
  }

  int firstRow() {
    return firstRow;
  }

  int rows() {
    return (int) group.getNum_rows();
  }

  long compressedBytes() {
    return compressedBytes;
  }

  /**
   * About what the values take with neither compression nor dictionaries, as they may in an output.
   * It can wait for storage, and must come before any stream is taken.
   */
  double decodedBytes() {
    double bytes = 0;
    try {
      for (int column = 0; column < recipes.size(); column++) {
        Projection.Stored stored = recipes.get(column).stored();
        if (stored != null) {
          bytes +=
              Math.max(
                  (double) chunk(column).getTotal_uncompressed_size(),
                  plainBytes(column, stored.leaf()));
        }
      }
    } catch (RuntimeException e) {
      throw Records.unreadable(input.file(), e);
    }
    return bytes;
  }

  private double plainBytes(int column, Leaf leaf) {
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

  Recipe recipe(int column) {
    return recipes.get(column);
  }

  /** Hands over the stream of an output column, once. */
  ChunkStream takeStream(int column) {
    ChunkStream stream = requireNonNull(streams[column]);
    streams[column] = null;
    return stream;
  }

  /** The footer's entry for the chunk that an output column is read from. */
  ColumnChunk stored(int column) {
    return group.getColumns().get(requireNonNull(recipes.get(column).stored()).index());
  }

  private ColumnMetaData chunk(int column) {
    return stored(column).getMeta_data();
  }

  private long start(int column) {
    return ChunkStream.start(chunk(column));
  }

  private void count(ColumnMetaData chunk) {
    long start = ChunkStream.start(chunk);
    long length = chunk.getTotal_compressed_size();
    if (start < 0 || length <= 0 || start > input.file().fileSizeInBytes() - length) {
      throw new CorruptInput(
          "its footer names " + length + " bytes at " + start + ", outside the file");
    }
    compressedBytes += length;
  }

  private void fetchTogether(List<Integer> wanted) {
    for (int first = 0; first < wanted.size(); ) {
      long start = start(wanted.get(first));
      long end = start;
      int next = first;
      for (; next < wanted.size() && start(wanted.get(next)) <= end + MAX_GAP_BYTES; next++) {
        end =
            Math.max(
                end, start(wanted.get(next)) + chunk(wanted.get(next)).getTotal_compressed_size());
      }
      Future<Cursor> range = input.fetch(start, Math.toIntExact(end - start));
      for (int column : wanted.subList(first, next)) {
        streams[column] = new ChunkStream(input, chunk(column), range, start);
      }
      first = next;
    }
  }
}
