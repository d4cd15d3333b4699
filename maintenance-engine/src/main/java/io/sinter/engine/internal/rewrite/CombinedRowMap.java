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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.roaringbitmap.RoaringBitmap;

/** The row maps of many tiny rewrites in one file: a byte that marks it, and the maps in gzip. */
public final class CombinedRowMap implements RowMap {
  static final int FIRST_BYTE = 'C';
  private static final int VERSION = 1;

  /** The stored form of a map of another kind, and the inputs that it covers. */
  @SuppressWarnings("ArrayRecordComponent") // Parts are never compared.
  public record Part(List<String> inputs, byte[] stored) {}

  private final Map<String, InputFile> byInput;

  private CombinedRowMap(Map<String, InputFile> byInput) {
    this.byInput = byInput;
  }

  public static void write(OutputFile file, List<Part> parts) {
    try (OutputStream stored = file.create()) {
      stored.write(FIRST_BYTE);
      try (DataOutputStream out =
          new DataOutputStream(new BufferedOutputStream(new MergeRowMap.QuickGzip(stored)))) {
        out.writeInt(VERSION);
        out.writeInt(parts.size());
        for (Part part : parts) {
          out.writeInt(part.stored().length);
          out.write(part.stored());
          out.writeInt(part.inputs().size());
          for (String input : part.inputs()) {
            out.writeUTF(input);
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + file.location(), e);
    }
  }

  /** {@code stream} is past the first byte. */
  static CombinedRowMap read(String location, InputStream stream) throws IOException {
    try (InputStream stored = new GZIPInputStream(stream, 1 << 16)) {
      // Read to its end first, where gzip verifies it.
      DataInputStream in = new DataInputStream(new ByteArrayInputStream(stored.readAllBytes()));
      if (in.readInt() != VERSION) {
        throw new IOException("it is not a combined row map of version " + VERSION);
      }
      Map<String, InputFile> byInput = new HashMap<>();
      for (int parts = in.readInt(); parts > 0; parts--) {
        InputFile part = new InMemoryInputFile(location, in.readNBytes(in.readInt()));
        for (int inputs = in.readInt(); inputs > 0; inputs--) {
          byInput.put(in.readUTF(), part);
        }
      }
      return new CombinedRowMap(byInput);
    }
  }

  @Override
  public void remap(String input, RoaringBitmap positions, Map<String, RoaringBitmap> byOutput) {
    RowMap.read(requireNonNull(byInput.get(input), () -> "The row map does not cover " + input))
        .remap(input, positions, byOutput);
  }

  @Override
  public void traceBack(Map<String, RoaringBitmap> byOutput, Map<String, RoaringBitmap> sources) {
    byInput.values().stream()
        .distinct()
        .forEach(part -> RowMap.read(part).traceBack(byOutput, sources));
  }
}
