package io.sinter.engine.columnar;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Future;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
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
  private long uncompressedBytes;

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

  long uncompressedBytes() {
    return uncompressedBytes;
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
    uncompressedBytes += Math.max(length, chunk.getTotal_uncompressed_size());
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
