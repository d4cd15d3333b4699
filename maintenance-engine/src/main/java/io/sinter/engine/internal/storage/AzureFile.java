package io.sinter.engine.internal.storage;

import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

/** A file in Azure storage. */
final class AzureFile implements InputFile, OutputFile {
  static final long UNKNOWN_LENGTH = -1;

  /** The most bytes that one request carries. */
  record BlockSizes(int read, int write) {}

  private final AzureBlob blob;
  private final BlockSizes blockSizes;
  private long length;

  AzureFile(AzureBlob blob, BlockSizes blockSizes, long length) {
    this.blob = blob;
    this.blockSizes = blockSizes;
    this.length = length;
  }

  @Override
  public String location() {
    return blob.location().toString();
  }

  @Override
  public long getLength() {
    if (length < 0) {
      length = blob.length();
    }
    return length;
  }

  @Override
  public boolean exists() {
    try {
      length = blob.length();
      return true;
    } catch (NotFoundException e) {
      return false;
    }
  }

  @Override
  public SeekableInputStream newStream() {
    return new AzureInputStream(blob, blockSizes.read());
  }

  /** A condition on the upload would fail its own repetition after a lost answer. */
  @Override
  public PositionOutputStream create() {
    if (exists()) {
      throw new AlreadyExistsException("Cannot create %s: it exists", location());
    }
    return createOrOverwrite();
  }

  @Override
  public PositionOutputStream createOrOverwrite() {
    return new AzureOutputStream(blob, blockSizes.write());
  }

  @Override
  public InputFile toInputFile() {
    return new AzureFile(blob, blockSizes, UNKNOWN_LENGTH);
  }

  @Override
  public String toString() {
    return location();
  }
}
