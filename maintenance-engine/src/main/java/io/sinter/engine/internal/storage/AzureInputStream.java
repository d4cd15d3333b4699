package io.sinter.engine.internal.storage;

import java.io.EOFException;
import java.io.IOException;
import java.util.Objects;
import org.apache.iceberg.io.RangeReadable;
import org.apache.iceberg.io.SeekableInputStream;

/** Reads a blob in ranges, which grow up to the block size while the reader goes straight on. */
final class AzureInputStream extends SeekableInputStream implements RangeReadable {
  private static final int FIRST_RANGE = 256 << 10;

  private final AzureBlob blob;
  private final int blockSize;
  private byte[] buffer = new byte[0];
  private long bufferStart;
  private long position;

  /** As storage gave it, since a manifest can be wrong. It is unknown before the first read. */
  private long fileLength = Long.MAX_VALUE;

  AzureInputStream(AzureBlob blob, int blockSize) {
    this.blob = blob;
    this.blockSize = blockSize;
  }

  @Override
  public long getPos() {
    return position;
  }

  @Override
  public void seek(long target) throws IOException {
    if (target < 0) {
      throw new EOFException("Cannot seek to " + target + " in " + blob.location());
    }
    position = target;
  }

  @Override
  public int read() throws IOException {
    return fill(1) ? buffer[(int) (position++ - bufferStart)] & 0xff : -1;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, target.length);
    if (length == 0) {
      return 0;
    } else if (!fill(length)) {
      return -1;
    }
    int start = (int) (position - bufferStart);
    int count = Math.min(length, buffer.length - start);
    System.arraycopy(buffer, start, target, offset, count);
    position += count;
    return count;
  }

  @Override
  public void readFully(long start, byte[] target, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      byte[] bytes = blob.read(start + done, Math.min(blockSize, length - done)).bytes();
      if (bytes.length == 0) {
        throw new EOFException(blob.location() + " ends before byte " + (start + length));
      }
      System.arraycopy(bytes, 0, target, offset + done, bytes.length);
      done += bytes.length;
    }
  }

  @Override
  public int readTail(byte[] target, int offset, int length) throws IOException {
    long end = blob.length();
    int count = (int) Math.min(length, end);
    readFully(end - count, target, offset, count);
    return count;
  }

  /** False at the end of the file. */
  private boolean fill(int wanted) throws IOException {
    long bufferEnd = bufferStart + buffer.length;
    if (position >= bufferStart && position < bufferEnd) {
      return true;
    } else if (position >= fileLength) {
      return false;
    }
    long ahead = Math.max(FIRST_RANGE, position == bufferEnd ? 2L * buffer.length : 0);
    AzureBlob.Range range = blob.read(position, (int) Math.min(blockSize, Math.max(wanted, ahead)));
    buffer = range.bytes();
    bufferStart = position;
    fileLength = range.fileLength();
    if (buffer.length == 0 && position < fileLength) {
      throw new IOException("Storage sent none of the bytes of " + blob.location());
    }
    return buffer.length > 0;
  }
}
