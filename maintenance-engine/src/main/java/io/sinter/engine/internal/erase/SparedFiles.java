package io.sinter.engine.internal.erase;

import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.storage.Parallel;
import io.sinter.engine.internal.storage.StorageRoots;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.io.FileIO;

/**
 * The files that the deletion queue has spared.
 *
 * @param present those that may still exist, by the reason
 * @param gone those that someone else has deleted since, and that the store still names
 */
record SparedFiles(Map<String, List<SizedFile>> present, List<SizedFile> gone) {
  static SparedFiles of(JobContext context) {
    FileIO io = context.table().io();
    Map<String, List<SizedFile>> present = new TreeMap<>();
    List<SizedFile> gone = new ArrayList<>();
    context
        .cleanup()
        .records()
        .sparedFiles()
        .forEach(
            (why, files) -> {
              List<Boolean> exist = Parallel.map(files, file -> mayExist(io, file.location()));
              List<SizedFile> left = new ArrayList<>();
              for (int index = 0; index < files.size(); index++) {
                (exist.get(index) ? left : gone).add(files.get(index));
              }
              present.put(why, left);
            });
    return new SparedFiles(present, gone);
  }

  /** How many of the records of files that are gone have a partition's folder, FIELD=VALUE. */
  long countPartitionPaths() {
    return gone.stream().filter(file -> file.location().contains("=")).count();
  }

  private static boolean mayExist(FileIO io, String location) {
    return !StorageRoots.allows(io, location) || io.newInputFile(location).exists();
  }
}
