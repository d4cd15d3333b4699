package io.sinter.engine.storage;

import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.ResolvingFileIO;

/**
 * Sinter's default {@code io-impl}: {@link LocalIO} for local files, Iceberg's choice otherwise.
 */
public class StorageIO extends ResolvingFileIO {
  private static final LocalIO LOCAL = new LocalIO();

  @Override
  public InputFile newInputFile(String location) {
    return LocalIO.handles(location) ? LOCAL.newInputFile(location) : super.newInputFile(location);
  }

  @Override
  public InputFile newInputFile(String location, long length) {
    return LocalIO.handles(location)
        ? LOCAL.newInputFile(location)
        : super.newInputFile(location, length);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return LocalIO.handles(location)
        ? LOCAL.newOutputFile(location)
        : super.newOutputFile(location);
  }

  @Override
  public void deleteFile(String location) {
    if (LocalIO.handles(location)) {
      LOCAL.deleteFile(location);
    } else {
      super.deleteFile(location);
    }
  }

  @Override
  public void deleteFiles(Iterable<String> locations) {
    List<String> local = new ArrayList<>();
    List<String> remote = new ArrayList<>();
    locations.forEach(location -> (LocalIO.handles(location) ? local : remote).add(location));
    LOCAL.deleteFiles(local);
    super.deleteFiles(remote);
  }

  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    return LocalIO.handles(prefix) ? LOCAL.listPrefix(prefix) : super.listPrefix(prefix);
  }

  @Override
  public void deletePrefix(String prefix) {
    if (LocalIO.handles(prefix)) {
      LOCAL.deletePrefix(prefix);
    } else {
      super.deletePrefix(prefix);
    }
  }
}
