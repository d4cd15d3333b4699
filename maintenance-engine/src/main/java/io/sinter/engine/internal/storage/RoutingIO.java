package io.sinter.engine.internal.storage;

import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** Hands each call about one file on to another {@link FileIO}. */
public abstract class RoutingIO implements FileIO {
  /** The storage that serves a location. It throws if none may. */
  protected abstract FileIO delegateFor(String location);

  @Override
  public InputFile newInputFile(String location) {
    return delegateFor(location).newInputFile(location);
  }

  @Override
  public InputFile newInputFile(String location, long length) {
    return delegateFor(location).newInputFile(location, length);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return delegateFor(location).newOutputFile(location);
  }

  @Override
  public void deleteFile(String location) {
    delegateFor(location).deleteFile(location);
  }
}
