package io.sinter.engine.internal.storage;

import java.io.IOException;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.parquet.io.DelegatingPositionOutputStream;

/** An open stream of Iceberg's, as a file for parquet-java's writer. */
public record StreamOutputFile(PositionOutputStream stream)
    implements org.apache.parquet.io.OutputFile {
  @Override
  public org.apache.parquet.io.PositionOutputStream create(long blockSizeHint) {
    return new DelegatingPositionOutputStream(stream) {
      @Override
      public long getPos() throws IOException {
        return stream.getPos();
      }

      // Thrift flushes after each page header.
      @Override
      public void flush() {}
    };
  }

  @Override
  public org.apache.parquet.io.PositionOutputStream createOrOverwrite(long blockSizeHint) {
    return create(blockSizeHint);
  }

  @Override
  public boolean supportsBlockSize() {
    return false;
  }

  @Override
  public long defaultBlockSize() {
    return 0;
  }
}
