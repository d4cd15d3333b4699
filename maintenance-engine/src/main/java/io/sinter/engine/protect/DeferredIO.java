package io.sinter.engine.protect;

import java.util.function.Supplier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** Storage that is looked up on first use. Most commits need none, and the look-up is a request. */
final class DeferredIO implements FileIO {
  private final transient Supplier<FileIO> source;

  DeferredIO(Supplier<FileIO> source) {
    this.source = source;
  }

  @Override
  public InputFile newInputFile(String location) {
    return source.get().newInputFile(location);
  }

  @Override
  public InputFile newInputFile(String location, long length) {
    return source.get().newInputFile(location, length);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return source.get().newOutputFile(location);
  }

  @Override
  public void deleteFile(String location) {
    source.get().deleteFile(location);
  }
}
