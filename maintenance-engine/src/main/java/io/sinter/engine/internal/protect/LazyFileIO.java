package io.sinter.engine.internal.protect;

import io.sinter.engine.internal.storage.RoutingIO;
import java.util.function.Supplier;
import org.apache.iceberg.io.FileIO;

/** Storage that is looked up on first use. Most commits need none, and the look-up is a request. */
final class LazyFileIO extends RoutingIO {
  private final transient Supplier<FileIO> source;

  LazyFileIO(Supplier<FileIO> source) {
    this.source = source;
  }

  @Override
  protected FileIO delegateFor(String location) {
    return source.get();
  }
}
