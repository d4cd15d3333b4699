package io.sinter.engine.internal.columnar;

/** Decodes Parquet's {@code DELTA_BINARY_PACKED} numbers. */
final class DeltaDecoder {
  private final ByteCursor input;
  private final int miniblocks;
  private final int perMiniblock;
  private long left;
  private long last;
  private boolean begun;
  private long minDelta;
  private int widths;
  private int miniblock;
  private int leftInMiniblock;
  private int width;
  private long bit;

  DeltaDecoder(ByteCursor input) {
    this.input = input;
    long perBlock = input.readVarint();
    long parts = input.readVarint();
    if (perBlock <= 0 || perBlock > Integer.MAX_VALUE || parts <= 0 || perBlock % parts != 0) {
      throw new BadInputException(
          "a page has delta blocks of " + perBlock + " in " + parts + " parts");
    }
    this.miniblocks = (int) parts;
    this.perMiniblock = (int) (perBlock / parts);
    this.miniblock = miniblocks;
    this.left = input.readVarint();
    this.last = input.readZigZag();
  }

  /** Moves the cursor past the numbers that begin at it, and gives a decoder of them. */
  static DeltaDecoder take(ByteCursor input, int maxCount) {
    DeltaDecoder numbers =
        new DeltaDecoder(new ByteCursor(input.array, input.position, input.remaining()));
    DeltaDecoder skipping = new DeltaDecoder(input);
    if (skipping.left > maxCount) {
      throw new BadInputException("a page holds more values than its header says");
    }
    for (long deltas = skipping.left - 1; deltas > 0; deltas -= skipping.perMiniblock) {
      skipping.nextMiniblock();
    }
    return numbers;
  }

  long next() {
    if (left-- <= 0) {
      throw new BadInputException("a page holds fewer values than its header says");
    }
    if (!begun) {
      begun = true;
      return last;
    }
    if (leftInMiniblock == 0) {
      nextMiniblock();
    }
    leftInMiniblock--;
    int offset = (int) (bit >>> 3);
    int shift = (int) (bit & 7);
    long delta = input.wordAt(offset) >>> shift;
    if (shift + width > Long.SIZE) {
      delta |= input.wordAt(offset + Long.BYTES) << (Long.SIZE - shift);
    }
    bit += width;
    last += minDelta + (width == Long.SIZE ? delta : delta & ((1L << width) - 1));
    return last;
  }

  private void nextMiniblock() {
    if (miniblock == miniblocks) {
      minDelta = input.readZigZag();
      widths = input.take(miniblocks);
      miniblock = 0;
    }
    width = input.array[widths + miniblock++] & 0xff;
    if (width > Long.SIZE) {
      throw new BadInputException("a page packs numbers of " + width + " bits");
    }
    leftInMiniblock = perMiniblock;
    bit = input.take((long) perMiniblock * width / 8) * 8L;
  }
}
