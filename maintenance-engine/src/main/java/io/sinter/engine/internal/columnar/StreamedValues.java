package io.sinter.engine.internal.columnar;

import org.apache.parquet.format.Encoding;

/** The plain values of a {@link PageStream}, a piece at a time. */
final class StreamedValues implements ValueSource {
  private final PageStream page;
  private final LeafColumn leaf;
  private final ReadMemory memory;
  private final ValueDecoder decoder;
  private ByteArrayBuilder piece = new ByteArrayBuilder();
  private int leftInPiece;
  private boolean ended;

  StreamedValues(PageStream page, LeafColumn leaf, ReadMemory memory) {
    this.page = page;
    this.leaf = leaf;
    this.memory = memory;
    this.decoder = new ValueDecoder(leaf);
  }

  /** Behind the last value, any number of nulls may follow. */
  @Override
  public int maxCount() {
    if (leftInPiece == 0 && !ended) {
      readPiece();
    }
    return leftInPiece == 0 ? ColumnBatch.CAPACITY : leftInPiece;
  }

  @Override
  public ValueVector read(int count) {
    if (count > leftInPiece) {
      throw new BadInputException("a page ends before its values do");
    }
    leftInPiece -= count;
    return decoder.read(count);
  }

  private void readPiece() {
    if (piece.array.length > 4 * PIECE_BYTES) {
      piece = new ByteArrayBuilder();
    }
    piece.size = 0;
    while (!ended && leftInPiece < ColumnBatch.CAPACITY && piece.size < PIECE_BYTES) {
      readValue();
    }
    decoder.open(Encoding.PLAIN, new ByteCursor(piece.array, 0, piece.size), leftInPiece);
  }

  /** Some writers pad a page, so what is no value is an error only if a row needs it. */
  private void readValue() {
    int length = leaf.width();
    if (length == 0) {
      length = page.remaining() < Integer.BYTES ? -1 : page.readInt();
    }
    if (length < 0 || length > page.remaining()) {
      ended = true;
      return;
    } else if (length > PIECE_BYTES) {
      memory.requireValue(leaf, length);
    }
    if (leaf.width() == 0) {
      piece.addInt(length);
    }
    page.copyTo(piece, length);
    leftInPiece++;
  }
}
