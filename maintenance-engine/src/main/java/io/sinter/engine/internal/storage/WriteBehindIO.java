package io.sinter.engine.internal.storage;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** Keeps new files in memory, where they can be read back, until all are written side by side. */
public final class WriteBehindIO extends RoutingIO {
  private static final int UPLOADS = 16;

  private final FileIO storage;
  private final transient Map<String, InMemoryOutputFile> pending = new ConcurrentHashMap<>();

  public WriteBehindIO(FileIO storage) {
    this.storage = storage;
  }

  @Override
  protected FileIO delegateFor(String location) {
    return storage;
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return pending.computeIfAbsent(location, any -> new InMemoryOutputFile(location));
  }

  @Override
  public InputFile newInputFile(String location) {
    InMemoryOutputFile file = pending.get(location);
    return file == null ? storage.newInputFile(location) : file.toInputFile();
  }

  @Override
  public InputFile newInputFile(String location, long length) {
    return pending.containsKey(location)
        ? newInputFile(location)
        : storage.newInputFile(location, length);
  }

  /** When it returns, storage has every file. */
  public void flush() {
    Parallel.map(
        List.copyOf(pending.values()),
        UPLOADS,
        file -> {
          try (OutputStream stream = storage.newOutputFile(file.location()).create()) {
            stream.write(file.toByteArray());
          } catch (IOException e) {
            throw new UncheckedIOException("Cannot write " + file.location(), e);
          }
          return file;
        });
    pending.clear();
  }
}
