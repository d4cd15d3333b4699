package io.sinter.engine.internal.rewrite;

import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * Where a rewrite put each row. The rows that go from one input to one output keep their order and
 * stay together, so the map is a few compressed sets of positions, not a pair for each row.
 */
public final class MergeRowMap implements RowMap {
  static final int MAGIC = 0x53524d50;
  private static final int VERSION = 1;

  /** Positions of one input, whose rows follow each other in an output from {@code start} on. */
  record Slice(String output, int start, RoaringBitmap positions) {}

  private final Map<String, List<Slice>> slices;

  MergeRowMap(Map<String, List<Slice>> slices) {
    this.slices = slices;
  }

  /** The map of a merge, which writes the live rows of its sources in order. */
  public static MergeRowMap inOrder(List<MergeInput> sources, List<DataFile> outputs) {
    Map<String, List<Slice>> slices = new LinkedHashMap<>();
    int output = 0;
    long used = 0;
    for (MergeInput source : sources) {
      List<Slice> parts = new ArrayList<>();
      RoaringBitmap live = RoaringBitmap.flip(source.deleted(), 0, source.file().recordCount());
      while (!live.isEmpty()) {
        DataFile file = outputs.get(output);
        RoaringBitmap taken = live.limit((int) (file.recordCount() - used));
        parts.add(new Slice(file.location(), (int) used, taken));
        live.andNot(taken);
        used += taken.getLongCardinality();
        if (used == file.recordCount()) {
          output++;
          used = 0;
        }
      }
      slices.put(source.file().location(), parts);
    }
    return new MergeRowMap(slices);
  }

  @Override
  public void remap(String input, RoaringBitmap positions, Map<String, RoaringBitmap> byOutput) {
    for (Slice slice :
        requireNonNull(slices.get(input), () -> "The row map does not cover " + input)) {
      for (int position : RoaringBitmap.and(positions, slice.positions())) {
        byOutput
            .computeIfAbsent(slice.output(), key -> new RoaringBitmap())
            .add(slice.start() + slice.positions().rank(position) - 1);
      }
    }
  }

  @Override
  public void traceBack(Map<String, RoaringBitmap> byOutput, Map<String, RoaringBitmap> byInput) {
    slices.forEach(
        (input, parts) -> {
          for (Slice slice : parts) {
            RoaringBitmap wanted = byOutput.get(slice.output());
            if (wanted != null) {
              long end = slice.start() + slice.positions().getLongCardinality();
              for (int position : wanted.selectRange(slice.start(), end)) {
                byInput
                    .computeIfAbsent(input, key -> new RoaringBitmap())
                    .add(slice.positions().select(position - slice.start()));
              }
            }
          }
        });
  }

  /** Writes it with gzip, whose checksum keeps a damaged map from deleting the wrong rows. */
  public void write(OutputFile file) {
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(new QuickGzip(file.create())))) {
      out.writeInt(MAGIC);
      out.writeInt(VERSION);
      out.writeInt(slices.size());
      for (Map.Entry<String, List<Slice>> input : slices.entrySet()) {
        out.writeUTF(input.getKey());
        out.writeInt(input.getValue().size());
        for (Slice slice : input.getValue()) {
          out.writeUTF(slice.output());
          out.writeInt(slice.start());
          slice.positions().runOptimize();
          // To a stream, a bitmap writes itself eight bytes at a time.
          ByteBuffer positions = ByteBuffer.allocate(slice.positions().serializedSizeInBytes());
          slice.positions().serialize(positions);
          out.write(positions.array());
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + file.location(), e);
    }
  }

  /** Bitmaps hardly repeat, and the default level looks long for repeats. */
  static final class QuickGzip extends GZIPOutputStream {
    QuickGzip(OutputStream target) throws IOException {
      super(target, 1 << 13);
      def.setLevel(Deflater.BEST_SPEED);
    }
  }

  static MergeRowMap read(InputStream stream) throws IOException {
    try (InputStream stored = new GZIPInputStream(stream, 1 << 16)) {
      DataInputStream in = new DataInputStream(new ByteArrayInputStream(stored.readAllBytes()));
      if (in.readInt() != MAGIC || in.readInt() != VERSION) {
        throw new IOException("it is not a row map of version " + VERSION);
      }
      Map<String, List<Slice>> slices = new LinkedHashMap<>();
      for (int inputs = in.readInt(); inputs > 0; inputs--) {
        List<Slice> parts = new ArrayList<>();
        slices.put(in.readUTF(), parts);
        for (int count = in.readInt(); count > 0; count--) {
          Slice slice = new Slice(in.readUTF(), in.readInt(), new RoaringBitmap());
          slice.positions().deserialize(in);
          parts.add(slice);
        }
      }
      return new MergeRowMap(slices);
    }
  }

  static UncheckedIOException unreadable(InputFile file, IOException cause) {
    return new UncheckedIOException(
        "Cannot read " + file.location() + ": " + cause.getMessage(), cause);
  }
}
