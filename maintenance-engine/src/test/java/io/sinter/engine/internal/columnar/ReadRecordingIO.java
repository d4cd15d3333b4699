package io.sinter.engine.internal.columnar;

import io.sinter.engine.CommitInterceptor;
import io.sinter.engine.internal.storage.FrozenTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SeekableInputStream;

/** Storage that notes each request to read: a stream that is opened, and the bytes it gave. */
final class ReadRecordingIO implements FileIO {
  private final FileIO storage;
  private final Map<String, List<Long>> requests = new HashMap<>();

  private final Set<String> brokenOff = ConcurrentHashMap.newKeySet();

  ReadRecordingIO(FileIO storage) {
    this.storage = storage;
  }

  FrozenTable over(Table table) {
    return new FrozenTable(table.name(), FrozenTable.of(table).metadata(), this);
  }

  /** The table over this storage, with its commits going to its catalog. */
  Table live(Table table) {
    return CommitInterceptor.storage(table, this);
  }

  /** Makes each stream of the file end at once, as one does whose connection is closed. */
  void breakOff(ContentFile<?> file, boolean broken) {
    if (broken) {
      brokenOff.add(file.location());
    } else {
      brokenOff.remove(file.location());
    }
  }

  /** The size of each request. */
  synchronized List<Long> of(ContentFile<?> file) {
    return List.copyOf(requests.getOrDefault(file.location(), List.of()));
  }

  long bytesOf(ContentFile<?> file) {
    return of(file).stream().mapToLong(Long::longValue).sum();
  }

  private synchronized void note(String location, long bytes) {
    requests.computeIfAbsent(location, key -> new ArrayList<>()).add(bytes);
  }

  @Override
  public InputFile newInputFile(String location) {
    InputFile file = storage.newInputFile(location);
    return new InputFile() {
      @Override
      public long getLength() {
        return file.getLength();
      }

      @Override
      public SeekableInputStream newStream() {
        return new Request(location, file.newStream());
      }

      @Override
      public String location() {
        return location;
      }

      @Override
      public boolean exists() {
        return file.exists();
      }
    };
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return storage.newOutputFile(location);
  }

  @Override
  public void deleteFile(String location) {
    storage.deleteFile(location);
  }

  private final class Request extends SeekableInputStream {
    private final String location;
    private final SeekableInputStream stream;
    private long bytes;

    Request(String location, SeekableInputStream stream) {
      this.location = location;
      this.stream = stream;
    }

    @Override
    public long getPos() throws IOException {
      return stream.getPos();
    }

    @Override
    public void seek(long position) throws IOException {
      stream.seek(position);
    }

    @Override
    public int read() throws IOException {
      bytes++;
      return brokenOff.contains(location) ? -1 : stream.read();
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      int count = brokenOff.contains(location) ? -1 : stream.read(target, offset, length);
      bytes += Math.max(0, count);
      return count;
    }

    @Override
    public void close() throws IOException {
      stream.close();
      note(location, bytes);
    }
  }
}
