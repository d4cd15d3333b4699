package io.sinter.engine.internal.snapshot;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.sinter.engine.internal.deletes.DeleteFileWriter;
import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.PositionDeleteReader;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.RoaringBitmap;

/**
 * Adds position deletes to an {@link SnapshotEdit}, in the way that the table's format version
 * demands.
 */
public final class PositionDeleteEdit {
  private final SnapshotFiles parent;
  private final FrozenTable table;
  private final SnapshotEdit edit;
  private final DeleteFileWriter files;
  private final Set<String> gainedVector = new HashSet<>();

  public PositionDeleteEdit(SnapshotFiles parent, SnapshotEdit edit, DeleteFileWriter files) {
    this.parent = parent;
    this.table = parent.table();
    this.edit = edit;
    this.files = files;
  }

  /** Deletes rows of a file that the edit adds. */
  public void deleteFromAddedFile(DataFile file, RoaringBitmap positions) {
    edit.add(files.write(table, file, positions));
  }

  /** Deletes rows of live files, by location. Call it once for a file. */
  public void deleteFromLiveFiles(Map<String, RoaringBitmap> positions) {
    SnapshotFiles live = parent.covering(positions.keySet());
    DeleteIndex deletes = live.deletes();
    List<DataFile> targets =
        positions.entrySet().stream()
            .filter(entry -> !entry.getValue().isEmpty())
            .map(entry -> live.dataFile(entry.getKey()).orElseThrow())
            .toList();
    Map<String, RoaringBitmap> before =
        PositionDeleteReader.readAll(table, targets, deletes::positionDeletesOf);
    Map<String, RoaringBitmap> absorbed =
        table.formatVersion() >= 3
            ? before
            : PositionDeleteReader.readAll(table, targets, file -> replacedDeletes(deletes, file));
    for (DataFile target : targets) {
      String location = target.location();
      RoaringBitmap fresh =
          RoaringBitmap.andNot(
              requireNonNull(positions.get(location)), requireNonNull(before.get(location)));
      if (!fresh.isEmpty()) {
        replacedDeletes(deletes, target).forEach(edit::remove);
        edit.add(
            files.write(
                table, target, RoaringBitmap.or(fresh, requireNonNull(absorbed.get(location)))));
        if (table.formatVersion() >= 3) {
          gainedVector.add(location);
        }
      }
    }
  }

  /** Whether the file gets a vector, which absorbs all its older position deletes. */
  public boolean writesVectorFor(DataFile file) {
    return gainedVector.contains(file.location());
  }

  /**
   * Moves the vectors that share a Puffin file with one that the edit removes. Iceberg's
   * incremental expiry deletes the whole file for the one.
   */
  public void moveSharedVectors() {
    Set<String> doomed =
        edit.removed().stream()
            .filter(file -> file.format() == FileFormat.PUFFIN)
            .map(ContentFile::location)
            .collect(toSet());
    if (doomed.isEmpty()) {
      return;
    }
    List<DeleteFile> others =
        parent.select(doomed).deletes().all().stream()
            .filter(vector -> doomed.contains(vector.location()) && !edit.removes(vector))
            .toList();
    // They can be for data files of any partition.
    SnapshotFiles owners =
        parent.select(
            others.stream()
                .map(
                    vector -> requireNonNull(vector.referencedDataFile(), "A vector names no file"))
                .toList());
    for (DeleteFile vector : others) {
      if (edit.removes(vector)) {
        continue;
      }
      edit.remove(vector);
      Optional<DataFile> staying =
          owners.deletes().targets(vector).filter(target -> !edit.removes(target)).findAny();
      if (staying.isPresent()) {
        RoaringBitmap rows = PositionDeleteReader.read(table, vector).get(staying.get().location());
        edit.add(files.write(table, staying.get(), requireNonNull(rows)));
      }
    }
  }

  /** Before version 3 a writer's files stay, since that writer may be about to replace them. */
  private List<DeleteFile> replacedDeletes(DeleteIndex deletes, DataFile target) {
    return deletes.positionDeletesOf(target).stream()
        .filter(ContentFileUtil::isFileScoped)
        .filter(
            file ->
                table.formatVersion() >= 3 || OutputFiles.hasLabel(file, DeleteFileWriter.LABEL))
        .toList();
  }
}
