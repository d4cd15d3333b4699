package io.sinter.engine.internal.columnar;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/**
 * Decodes one block of Snappy or LZ4 as a stream. Their libraries need the whole block in memory,
 * although each is a series of literals and of copies from the recent output.
 */
final class BlockCodecStream extends InputStream {
  /** LZ4 cannot refer further back than 64 KB, and the usual encoders of Snappy do not. */
  private static final int HISTORY_BYTES = 256 << 10;

  private final InputStream input;
  private final boolean isSnappy;
  private final byte[] buffer = new byte[3 * HISTORY_BYTES];
  private int start;
  private int end;
  private long unproduced;
  private long produced;
  private long literalLeft;
  private long copyLeft;
  private long distance;

  /** The low bits of the LZ4 token whose literal was last, or -1 if a token comes next. */
  private int pendingCopy = -1;

  private BlockCodecStream(InputStream input, boolean isSnappy, int length) {
    this.input = input;
    this.isSnappy = isSnappy;
    this.unproduced = length;
  }

  static InputStream snappy(InputStream input, int length) throws IOException {
    BlockCodecStream stream = new BlockCodecStream(input, true, length);
    long stated = 0;
    for (int shift = 0, next = 0x80; next >= 0x80 && shift < Integer.SIZE; shift += 7) {
      next = stream.nextByte();
      stated |= (long) (next & 0x7f) << shift;
    }
    if (stated != length) {
      throw new IOException("it holds " + stated + " bytes, and its header says " + length);
    }
    return stream;
  }

  static InputStream lz4(InputStream input, int length) {
    return new BlockCodecStream(input, false, length);
  }

  @Override
  public int read() throws IOException {
    return fill() ? buffer[start++] & 0xff : -1;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    if (!fill()) {
      return -1;
    }
    int count = Math.min(length, end - start);
    System.arraycopy(buffer, start, target, offset, count);
    start += count;
    return count;
  }

  private boolean fill() throws IOException {
    if (start == buffer.length) {
      System.arraycopy(buffer, end - HISTORY_BYTES, buffer, 0, HISTORY_BYTES);
      start = HISTORY_BYTES;
      end = HISTORY_BYTES;
    }
    while (end < buffer.length && unproduced > 0) {
      if (literalLeft > 0) {
        int count = (int) Math.min(literalLeft, buffer.length - end);
        if (input.readNBytes(buffer, end, count) < count) {
          throw new EOFException("it ends inside a literal");
        }
        literalLeft -= count;
        advance(count);
      } else if (copyLeft > 0) {
        copy((int) Math.min(copyLeft, buffer.length - end));
      } else {
        readElement();
      }
    }
    return start < end;
  }

  /** A copy may overlap its own output, which then repeats. */
  private void copy(int count) {
    int from = end - (int) distance;
    for (int done = 0; done < count; ) {
      int part = Math.min(count - done, end + done - from);
      System.arraycopy(buffer, from, buffer, end + done, part);
      done += part;
    }
    copyLeft -= count;
    advance(count);
  }

  private void advance(int count) {
    end += count;
    produced += count;
    unproduced -= count;
  }

  private void readElement() throws IOException {
    if (isSnappy) {
      readSnappyElement();
    } else if (pendingCopy < 0) {
      int token = nextByte();
      literalLeft = lz4Length(token >>> 4);
      pendingCopy = token & 0x0f;
    } else {
      distance = littleEndian(2);
      copyLeft = lz4Length(pendingCopy) + 4;
      pendingCopy = -1;
    }
    if (literalLeft + copyLeft > unproduced
        || (copyLeft > 0 && (distance == 0 || distance > produced))) {
      throw new IOException("a literal or a copy lies outside the page");
    } else if (copyLeft > 0 && distance > HISTORY_BYTES) {
      throw new IllegalStateException(
          "a Snappy page of %d bytes has to be in memory whole. Raise rewrite-memory"
              .formatted(produced + unproduced));
    }
  }

  private void readSnappyElement() throws IOException {
    int tag = nextByte();
    int upper = tag >>> 2;
    switch (tag & 3) {
      case 0 -> literalLeft = 1 + (upper < 60 ? upper : littleEndian(upper - 59));
      case 1 -> {
        copyLeft = 4L + (upper & 7);
        distance = (long) (tag >>> 5) << 8 | nextByte();
      }
      default -> {
        copyLeft = 1L + upper;
        distance = littleEndian((tag & 3) == 2 ? 2 : 4);
      }
    }
  }

  private long lz4Length(int nibble) throws IOException {
    long length = nibble;
    for (boolean more = nibble == 0x0f; more; ) {
      int next = nextByte();
      length += next;
      more = next == 0xff;
    }
    return length;
  }

  private long littleEndian(int bytes) throws IOException {
    long value = 0;
    for (int index = 0; index < bytes; index++) {
      value |= (long) nextByte() << (Byte.SIZE * index);
    }
    return value;
  }

  private int nextByte() throws IOException {
    int next = input.read();
    if (next < 0) {
      throw new EOFException("it ends too early");
    }
    return next;
  }
}
