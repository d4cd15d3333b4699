package io.sinter.engine.internal.rewrite;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.luben.zstd.Zstd;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.zip.CRC32C;
import java.util.zip.GZIPInputStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.io.IOUtil;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Where a sort put each row. Number the live rows of the inputs from zero, and those of the outputs
 * likewise: the map lists the second number for each first. That list is stored in blocks, so a
 * translation reads only those that it needs, and nobody holds it whole.
 *
 * <p>The file is a header, the blocks, a gzipped index of inputs, outputs and blocks, and the
 * index's offset.
 */
public final class SortedRowMap implements RowMap {
  /** In the map of a {@link SortPart}, the destination of the other parts' rows. */
  public static final long ELSEWHERE = -1;

  /** A {@link MergeRowMap} begins as gzip does. */
  static final int FIRST_BYTE = MergeRowMap.MAGIC >>> 24;

  private static final int VERSION = 2;
  private static final int HEADER_BYTES = 2 * Integer.BYTES;
  private static final int BLOCK_ROWS = 1 << 14;
  private static final byte[] EMPTY_PLANE = new byte[BLOCK_ROWS];

  /** Small inputs share blocks, and a commit that is tried again asks for the same ones. */
  private static final int CACHED_BYTES = 8 << 20;

  private record Input(long firstRow, int rows, RoaringBitmap deleted) {}

  private record Block(long offset, int bytes, int checksum) {}

  private final InputFile file;
  private final Map<String, Input> inputs = new HashMap<>();
  private final String[] outputs;
  private final long[] firstOutputRows;
  private final List<Block> blocks = new ArrayList<>();
  private final Cache<Block, byte[]> fetched =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(CACHED_BYTES)
          .<Block, byte[]>weigher((block, bytes) -> bytes.length)
          .build();

  private SortedRowMap(InputFile file, DataInputStream index) throws IOException {
    this.file = file;
    if (index.readInt() != VERSION) {
      throw new IOException("it is not a row map of version " + VERSION);
    }
    long rows = 0;
    for (int left = index.readInt(); left > 0; left--) {
      String location = index.readUTF();
      Input input = new Input(rows, index.readInt(), new RoaringBitmap());
      input.deleted().deserialize(index);
      inputs.put(location, input);
      rows += input.rows() - input.deleted().getLongCardinality();
    }
    this.outputs = new String[index.readInt()];
    this.firstOutputRows = new long[outputs.length + 1];
    for (int output = 0; output < outputs.length; output++) {
      outputs[output] = index.readUTF();
      firstOutputRows[output + 1] = firstOutputRows[output] + index.readInt();
    }
    for (long row = 0; row < rows; row += BLOCK_ROWS) {
      blocks.add(new Block(index.readLong(), index.readInt(), index.readInt()));
    }
  }

  /** Stores the map of a sort. Without {@link #finish} the file is no map. */
  public static final class Writer implements AutoCloseable {
    private final OutputFile file;
    private final DataOutputStream out;
    private final List<Block> blocks = new ArrayList<>();
    private long offset = HEADER_BYTES;

    public Writer(OutputFile file) {
      this.file = file;
      this.out = new DataOutputStream(new BufferedOutputStream(file.create(), 1 << 16));
    }

    /** Takes for each live row of the sources in turn its number among the outputs' rows, once. */
    public void add(PrimitiveIterator.OfLong destinations) {
      try {
        out.writeInt(MergeRowMap.MAGIC);
        out.writeInt(VERSION);
        while (destinations.hasNext()) {
          byte[] block = encode(destinations);
          out.write(block);
          blocks.add(new Block(offset, block.length, checksum(block)));
          offset += block.length;
        }
      } catch (IOException e) {
        throw failure(e);
      }
    }

    public void finish(List<MergeInput> sources, List<DataFile> outputs) {
      try {
        out.write(index(sources, outputs, blocks));
        out.writeLong(offset);
      } catch (IOException e) {
        throw failure(e);
      }
    }

    @Override
    public void close() {
      try {
        out.close();
      } catch (IOException e) {
        throw failure(e);
      }
    }

    private UncheckedIOException failure(IOException cause) {
      return new UncheckedIOException("Cannot write " + file.location(), cause);
    }
  }

  /** As a {@link Writer} does, at one go. */
  public static void write(
      OutputFile file,
      List<MergeInput> sources,
      List<DataFile> outputs,
      PrimitiveIterator.OfLong destinations) {
    try (Writer writer = new Writer(file)) {
      writer.add(destinations);
      writer.finish(sources, outputs);
    }
  }

  static SortedRowMap open(InputFile file) {
    try (SeekableInputStream stream = file.newStream()) {
      long end = file.getLength() - Long.BYTES;
      long start =
          end < HEADER_BYTES ? -1 : ByteBuffer.wrap(read(stream, end, Long.BYTES)).getLong();
      if (start < HEADER_BYTES || start > end) {
        throw new IOException("it has no index");
      }
      stream.seek(start);
      // Read to its end first, where gzip verifies it.
      byte[] index = new GZIPInputStream(stream, 1 << 16).readAllBytes();
      return new SortedRowMap(file, new DataInputStream(new ByteArrayInputStream(index)));
    } catch (IOException e) {
      throw MergeRowMap.unreadable(file, e);
    }
  }

  @Override
  public void remap(String input, RoaringBitmap positions, Map<String, RoaringBitmap> byOutput) {
    Input source = requireNonNull(inputs.get(input), () -> "The row map does not cover " + input);
    RoaringBitmap live =
        RoaringBitmap.andNot(positions, source.deleted()).selectRange(0, source.rows());
    PeekableIntIterator deleted = source.deleted().getIntIterator();
    long row = source.firstRow();
    try (Reader reader = new Reader(fetched)) {
      for (int position : live) {
        for (; deleted.hasNext() && deleted.peekNext() < position; deleted.next()) {
          row--;
        }
        long destination = reader.destinationOf(row + position);
        int output = outputOf(destination);
        byOutput
            .computeIfAbsent(outputs[output], key -> new RoaringBitmap())
            .add((int) (destination - firstOutputRows[output]));
      }
    } catch (IOException e) {
      throw MergeRowMap.unreadable(file, e);
    }
  }

  @Override
  public void traceBack(Map<String, RoaringBitmap> byOutput, Map<String, RoaringBitmap> byInput) {
    if (Arrays.stream(outputs).noneMatch(byOutput::containsKey)) {
      return;
    }
    RoaringBitmap none = new RoaringBitmap();
    List<RoaringBitmap> wanted =
        Arrays.stream(outputs).map(output -> byOutput.getOrDefault(output, none)).toList();
    List<Map.Entry<String, Input>> inOrder = new ArrayList<>(inputs.entrySet());
    inOrder.sort(Comparator.comparingLong(input -> input.getValue().firstRow()));
    try (Reader reader = scan()) {
      for (Map.Entry<String, Input> input : inOrder) {
        Input source = input.getValue();
        long row = source.firstRow();
        for (int position : RoaringBitmap.flip(source.deleted(), 0L, source.rows())) {
          long destination = reader.destinationOf(row++);
          int output = outputOf(destination);
          if (wanted.get(output).contains((int) (destination - firstOutputRows[output]))) {
            byInput.computeIfAbsent(input.getKey(), key -> new RoaringBitmap()).add(position);
          }
        }
      }
    } catch (IOException e) {
      throw MergeRowMap.unreadable(file, e);
    }
  }

  private int outputOf(long destination) {
    int found = Arrays.binarySearch(firstOutputRows, destination);
    return found >= 0 ? found : -found - 2;
  }

  /** The rows of an input that the sort left out as deleted. */
  RoaringBitmap deletedRows(String input) {
    return requireNonNull(inputs.get(input), () -> "The row map does not cover " + input).deleted();
  }

  /** Whether both number the live rows of the same inputs alike. */
  boolean hasInputsOf(SortedRowMap other) {
    return inputs.equals(other.inputs);
  }

  /** For one pass over all rows, which would only flush the cache. */
  Reader scan() {
    return new Reader(Caffeine.newBuilder().executor(Runnable::run).maximumSize(0).build());
  }

  /** Goes forward through the blocks, over one stream that it opens only if it must. */
  final class Reader implements AutoCloseable {
    private final Cache<Block, byte[]> cache;
    private @Nullable SeekableInputStream stream;
    private long[] destinations = new long[0];
    private int current = -1;

    private Reader(Cache<Block, byte[]> cache) {
      this.cache = cache;
    }

    long destinationOf(long row) throws IOException {
      if (row / BLOCK_ROWS != current) {
        current = (int) (row / BLOCK_ROWS);
        destinations = decode(fetch(blocks.get(current)));
      }
      return destinations[(int) (row % BLOCK_ROWS)];
    }

    private byte[] fetch(Block block) throws IOException {
      byte[] bytes = cache.getIfPresent(block);
      if (bytes == null) {
        stream = stream == null ? file.newStream() : stream;
        bytes = read(stream, block.offset(), block.bytes());
        if (checksum(bytes) != block.checksum()) {
          throw new IOException("a block fails its checksum");
        }
        cache.put(block, bytes);
      }
      return bytes;
    }

    @Override
    public void close() throws IOException {
      if (stream != null) {
        stream.close();
      }
    }
  }

  private static byte[] index(List<MergeInput> sources, List<DataFile> outputs, List<Block> blocks)
      throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(new MergeRowMap.QuickGzip(bytes)))) {
      out.writeInt(VERSION);
      out.writeInt(sources.size());
      for (MergeInput source : sources) {
        out.writeUTF(source.file().location());
        out.writeInt(Math.toIntExact(source.file().recordCount()));
        source.deleted().serialize(out);
      }
      out.writeInt(outputs.size());
      for (DataFile output : outputs) {
        out.writeUTF(output.location());
        out.writeInt(Math.toIntExact(output.recordCount()));
      }
      for (Block block : blocks) {
        out.writeLong(block.offset());
        out.writeInt(block.bytes());
        out.writeInt(block.checksum());
      }
    }
    return bytes.toByteArray();
  }

  /**
   * Differences between neighbours, split into one plane for each byte. The upper planes compress
   * to nothing, and so does all of it where the input was in order already.
   */
  private static byte[] encode(PrimitiveIterator.OfLong destinations) {
    long[] zigzags = new long[BLOCK_ROWS];
    long last = 0;
    long used = 0;
    for (int row = 0; row < BLOCK_ROWS && destinations.hasNext(); row++) {
      long step = destinations.nextLong() - last;
      last += step;
      zigzags[row] = (step << 1) ^ (step >> 63);
      used |= zigzags[row];
    }
    byte[] planes = new byte[Long.BYTES * BLOCK_ROWS];
    for (int plane = 0; used != 0; plane++, used >>>= Byte.SIZE) {
      for (int row = 0; row < BLOCK_ROWS; row++) {
        planes[plane * BLOCK_ROWS + row] = (byte) (zigzags[row] >>> (plane * Byte.SIZE));
      }
    }
    return Zstd.compress(planes, 1);
  }

  private static long[] decode(byte[] block) {
    byte[] planes = Zstd.decompress(block, Long.BYTES * BLOCK_ROWS);
    long[] destinations = new long[BLOCK_ROWS];
    for (int plane = 0; plane < Long.BYTES; plane++) {
      int start = plane * BLOCK_ROWS;
      if (!Arrays.equals(planes, start, start + BLOCK_ROWS, EMPTY_PLANE, 0, BLOCK_ROWS)) {
        for (int row = 0; row < BLOCK_ROWS; row++) {
          destinations[row] |= (planes[start + row] & 0xffL) << (plane * Byte.SIZE);
        }
      }
    }
    long last = 0;
    for (int row = 0; row < BLOCK_ROWS; row++) {
      last += (destinations[row] >>> 1) ^ -(destinations[row] & 1);
      destinations[row] = last;
    }
    return destinations;
  }

  private static byte[] read(SeekableInputStream stream, long offset, int length)
      throws IOException {
    byte[] bytes = new byte[length];
    stream.seek(offset);
    IOUtil.readFully(stream, bytes, 0, length);
    return bytes;
  }

  private static int checksum(byte[] bytes) {
    CRC32C checksum = new CRC32C();
    checksum.update(bytes);
    return (int) checksum.getValue();
  }
}
