package io.sinter.engine.internal.columnar;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.storage.SpillFile;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Encoding;
import org.jspecify.annotations.Nullable;

/**
 * One column of a {@link SpilledRowGroup}, as short frames on disk. Its reader holds nothing
 * between the steps of a merge, and reads the frame again in which it stopped.
 */
final class SpilledColumn {
  /** The two levels of an entry in a list or a map, as a page holds them. */
  private static final int LEVEL_BYTES = 2 * Integer.BYTES;

  private static final int FRAME_INDEX_BYTES = 48;

  private record Frame(long offset, int storedBytes, int bytes, int entries, boolean indexed) {}

  private final LeafColumn leaf;
  private final SpillFile file;
  private final ReadMemory memory;
  private final List<Frame> frames = new ArrayList<>();

  /** The input's dictionary, if there is room for it. Frames then hold ids in place of values. */
  private @Nullable ValueVector dictionary;

  private long heldBytes;
  private long longestValue;
  private long largestRow;

  SpilledColumn(LeafColumn leaf, SpillFile file, ReadMemory memory) {
    this.leaf = leaf;
    this.file = file;
    this.memory = memory;
  }

  long heldBytes() {
    return heldBytes;
  }

  long longestValue() {
    return longestValue;
  }

  long largestRow() {
    return largestRow;
  }

  EntrySource open() {
    return new Reader();
  }

  private void hold(long bytes) {
    heldBytes += bytes;
    memory.hold(bytes, "the spilled column " + leaf.name());
  }

  /** Takes the column's batches in order. */
  final class Writer {
    private final int frameBytes;
    private final RowSizes sizes;
    private final Runnable checkpoint;
    private final int[] repetitions = new int[ColumnBatch.CAPACITY];
    private final int[] definitions = new int[ColumnBatch.CAPACITY];
    private final int[] ids = new int[ColumnBatch.CAPACITY];
    private ValueVector values = new ValueVector(leaf);
    private boolean indexed;
    private int entries;
    private int present;
    private int row = -1;
    private long rowBytes;

    /** Small rows are added to the sizes several at a time. */
    private long unreportedBytes;

    Writer(int frameBytes, RowSizes sizes, Runnable checkpoint) {
      this.frameBytes = frameBytes;
      this.sizes = sizes;
      this.checkpoint = checkpoint;
    }

    void add(ColumnBatch batch) {
      boolean asIds = batch.indexed && keeps(batch.values);
      if (asIds != indexed) {
        endFrame();
        indexed = asIds;
      }
      boolean repeated = leaf.maxRepetition() > 0;
      boolean dense = batch.isDense();
      int maximum = leaf.maxDefinition();
      int value = 0;
      for (int entry = 0; entry < batch.entries; entry++) {
        int repetition = repeated ? batch.repetitions[entry] : 0;
        if (repetition == 0) {
          endRow(frameBytes / 4);
          row++;
        }
        int definition = dense ? maximum : batch.definitions[entry];
        repetitions[entries] = repetition;
        definitions[entries++] = definition;
        rowBytes += repeated ? LEVEL_BYTES : 1;
        if (definition == maximum) {
          addValue(batch.values, batch.indexOf(value++));
        }
        if (entries == ColumnBatch.CAPACITY || values.data.size >= frameBytes) {
          endFrame();
        }
      }
    }

    void finish() {
      endRow(0);
      endFrame();
      hold((long) FRAME_INDEX_BYTES * frames.size());
    }

    private boolean keeps(ValueVector stored) {
      if (dictionary == null && memory.heldBytes() + stored.heldBytes() <= memory.bytes() / 2) {
        dictionary = stored;
        hold(stored.heldBytes());
      }
      return stored == dictionary;
    }

    private void addValue(ValueVector source, int index) {
      int length = leaf.width() == 0 ? source.lengths[index] : leaf.width();
      rowBytes += length + (leaf.width() == 0 ? Integer.BYTES : 0L);
      if (length > longestValue) {
        longestValue = length;
        if (length > ValueSource.PIECE_BYTES) {
          memory.requireValue(leaf, length);
        }
      }
      if (indexed) {
        ids[present] = index;
      } else {
        values.add(source, index);
      }
      present++;
    }

    private void endRow(int leastReported) {
      largestRow = Math.max(largestRow, rowBytes);
      unreportedBytes += rowBytes;
      rowBytes = 0;
      if (unreportedBytes > leastReported) {
        sizes.add(row, unreportedBytes);
        unreportedBytes = 0;
      }
    }

    private void endFrame() {
      if (entries == 0) {
        return;
      }
      ByteArrayBuilder frame = new ByteArrayBuilder();
      addNumbers(repetitions, entries, leaf.maxRepetition(), frame);
      addNumbers(definitions, entries, leaf.maxDefinition(), frame);
      if (indexed) {
        addNumbers(ids, present, requireNonNull(dictionary).count, frame);
      } else {
        values.writePlain(leaf, frame);
      }
      if (values.data.size > 2 * frameBytes) {
        values = new ValueVector(leaf);
      }
      byte[] stored =
          Compression.compress(
              CompressionCodec.LZ4_RAW, OptionalInt.empty(), frame.array, 0, frame.size);
      frames.add(
          new Frame(
              file.append(stored, stored.length), stored.length, frame.size, entries, indexed));
      values.clear();
      entries = 0;
      present = 0;
      if (frames.size() % 256 == 0) {
        checkpoint.run();
      }
    }

    private static void addNumbers(int[] numbers, int count, int maximum, ByteArrayBuilder frame) {
      int start = frame.size;
      frame.addInt(0);
      if (maximum > 0) {
        RleEncoder.encode(numbers, count, RleDecoder.widthOf(maximum), frame);
      }
      ByteArrayBuilder.setInt(frame.array, start, frame.size - start - Integer.BYTES);
    }
  }

  private final class Reader implements EntrySource {
    private int frame;
    private int entry;
    private int value;
    private @Nullable OpenFrame open;

    @Override
    public boolean next(ColumnBatch batch, int maxRows) {
      boolean repeated = leaf.maxRepetition() > 0;
      if (frame == frames.size() || (maxRows == 0 && !repeated)) {
        open = null;
        return false;
      }
      if (open == null) {
        open = new OpenFrame(frames.get(frame), value, batch);
      }
      OpenFrame current = open;
      int end = entry;
      int rows = 0;
      while (end < current.repetitions.length
          && (current.repetitions[end] != 0 || rows < maxRows)) {
        rows += current.repetitions[end++] == 0 ? 1 : 0;
      }
      if (end == entry) {
        open = null;
        return false;
      }
      batch.rows = rows;
      batch.entries = end - entry;
      System.arraycopy(current.repetitions, entry, batch.repetitions, 0, batch.entries);
      System.arraycopy(current.definitions, entry, batch.definitions, 0, batch.entries);
      batch.present = batch.countAtLevel(0, batch.entries, leaf.maxDefinition());
      current.readValues(batch, batch.present);
      entry = end;
      value += batch.present;
      if (end == current.repetitions.length) {
        open = null;
        frame++;
        entry = 0;
        value = 0;
      }
      return true;
    }

    @Override
    public void finish() {}
  }

  private final class OpenFrame {
    final int[] repetitions;
    final int[] definitions;
    private final @Nullable RleDecoder ids;
    private final ValueDecoder values = new ValueDecoder(leaf);

    /** It passes over the values that were read before, with {@code batch} as room for them. */
    OpenFrame(Frame frame, int valuesRead, ColumnBatch batch) {
      byte[] stored = file.read(frame.offset(), frame.storedBytes());
      ByteCursor body = new ByteCursor(new byte[frame.bytes() + Long.BYTES], 0, frame.bytes());
      Compression.decompress(
          CompressionCodec.LZ4_RAW,
          new ByteCursor(stored, 0, stored.length),
          body.array,
          frame.bytes());
      this.repetitions = levels(body, frame.entries(), leaf.maxRepetition());
      this.definitions = levels(body, frame.entries(), leaf.maxDefinition());
      this.ids = frame.indexed() ? numbers(body, requireNonNull(dictionary).count) : null;
      values.open(Encoding.PLAIN, body, frame.entries());
      readValues(batch, valuesRead);
    }

    void readValues(ColumnBatch batch, int count) {
      batch.indexed = ids != null;
      if (ids == null) {
        batch.values = values.read(count);
      } else {
        batch.values = requireNonNull(dictionary);
        ids.read(batch.ids, 0, count);
      }
    }

    private static int[] levels(ByteCursor body, int entries, int maximum) {
      int[] levels = new int[entries];
      numbers(body, maximum).read(levels, 0, maximum > 0 ? entries : 0);
      return levels;
    }

    private static RleDecoder numbers(ByteCursor body, int maximum) {
      return new RleDecoder(body.slice(body.readInt()), RleDecoder.widthOf(maximum));
    }
  }
}
