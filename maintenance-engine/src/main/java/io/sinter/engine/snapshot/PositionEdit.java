package io.sinter.engine.snapshot;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.sinter.engine.deletes.PositionDeleteFiles;
import io.sinter.engine.deletes.PositionDeletes;
import io.sinter.engine.layout.Layout;
import io.sinter.engine.storage.FrozenTable;
import io.sinter.engine.storage.NewFiles;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.RoaringBitmap;

/** Adds position deletes to an {@link Edit}, in the way that the table's format version demands. */
public final class PositionEdit {
  private final Layout parent;
  private final FrozenTable table;
  private final Edit edit;
  private final PositionDeleteFiles files;
  private final Set<String> gainedVector = new HashSet<>();

  public PositionEdit(Layout parent, Edit edit, PositionDeleteFiles files) {
    this.parent = parent;
    this.table = parent.table();
    this.edit = edit;
    this.files = files;
  }

  /** Deletes rows of a file that the edit adds. */
  public void deleteInNew(DataFile file, RoaringBitmap positions) {
    edit.add(files.write(table, file, positions));
  }

  /** Deletes rows of live files, by location. Call it once for a file. */
  public void deleteInLive(Map<String, RoaringBitmap> positions) {
    List<DataFile> targets =
        positions.entrySet().stream()
            .filter(entry -> !entry.getValue().isEmpty())
            .map(entry -> parent.dataFile(entry.getKey()).orElseThrow())
            .toList();
    Map<String, RoaringBitmap> before =
        PositionDeletes.of(table, targets, parent.deletes()::positions);
    Map<String, RoaringBitmap> absorbed =
        table.formatVersion() >= 3 ? before : PositionDeletes.of(table, targets, this::replaced);
    for (DataFile target : targets) {
      String location = target.location();
      RoaringBitmap fresh =
          RoaringBitmap.andNot(
              requireNonNull(positions.get(location)), requireNonNull(before.get(location)));
      if (!fresh.isEmpty()) {
        replaced(target).forEach(edit::remove);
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
  public boolean givesVector(DataFile file) {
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
    for (DeleteFile vector : parent.deletes().all()) {
      if (doomed.contains(vector.location()) && !edit.removes(vector)) {
        edit.remove(vector);
        parent
            .deletes()
            .targets(vector)
            .filter(target -> !edit.removes(target))
            .findAny()
            .ifPresent(
                target ->
                    edit.add(
                        files.write(
                            table,
                            target,
                            requireNonNull(
                                PositionDeletes.read(table, vector).get(target.location())))));
      }
    }
  }

  /** Before version 3 a writer's files stay, since that writer may be about to replace them. */
  private List<DeleteFile> replaced(DataFile target) {
    return parent.deletes().positions(target).stream()
        .filter(ContentFileUtil::isFileScoped)
        .filter(
            file ->
                table.formatVersion() >= 3 || NewFiles.hasLabel(file, PositionDeleteFiles.LABEL))
        .toList();
  }
}
