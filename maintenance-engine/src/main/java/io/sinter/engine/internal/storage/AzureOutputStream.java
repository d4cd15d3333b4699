package io.sinter.engine.internal.storage;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.io.PositionOutputStream;

/** Writes a blob in blocks. The file appears whole when the stream is closed, or not at all. */
final class AzureOutputStream extends PositionOutputStream {
  private final AzureBlob blob;
  private final int blockSize;
  private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
  private final List<String> blocks = new ArrayList<>();
  private long position;
  private boolean isOpen = true;
  private boolean lacksBlock;

  AzureOutputStream(AzureBlob blob, int blockSize) {
    this.blob = blob;
    this.blockSize = blockSize;
  }

  @Override
  public long getPos() {
    return position;
  }

  @Override
  public void write(int value) throws IOException {
    makeRoom();
    buffer.write(value);
    position++;
  }

  @Override
  public void write(byte[] source, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      int count = Math.min(length - done, makeRoom());
      buffer.write(source, offset + done, count);
      position += count;
      done += count;
    }
  }

  @Override
  public void close() throws IOException {
    if (!isOpen) {
      return;
    }
    try {
      requireWritable();
      if (blocks.isEmpty()) {
        blob.write(buffer.toByteArray());
      } else {
        stageBlock();
        blob.commitBlocks(blocks);
      }
    } finally {
      isOpen = false;
    }
  }

  /** Gives how many bytes the buffer has room for, which is at least one. */
  private int makeRoom() throws IOException {
    requireWritable();
    if (buffer.size() == blockSize) {
      stageBlock();
    }
    return blockSize - buffer.size();
  }

  private void stageBlock() {
    String id = Base64.getEncoder().encodeToString(UUID.randomUUID().toString().getBytes(US_ASCII));
    lacksBlock = true;
    blob.stageBlock(id, buffer.toByteArray());
    lacksBlock = false;
    blocks.add(id);
    buffer.reset();
  }

  private void requireWritable() throws IOException {
    if (!isOpen || lacksBlock) {
      throw new IOException(
          "Cannot write %s: %s"
              .formatted(blob.location(), isOpen ? "a block was not stored" : "it is closed"));
    }
  }
}
