package io.sinter.engine.internal.publish;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.rewrite.RowMap;
import io.sinter.engine.internal.rewrite.StagedWork;
import io.sinter.engine.internal.snapshot.PositionDeleteEdit;
import io.sinter.engine.internal.snapshot.SnapshotEdit;
import io.sinter.engine.internal.snapshot.SnapshotWriter;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.SnapshotRef;
import org.roaringbitmap.RoaringBitmap;

/** Swaps inputs for outputs, carries newer position deletes over, and drops dead delete files. */
final class RewriteProposal extends StagedProposal {
  private record ValidGroup(
      StagedWork.Rewritten work,
      long sequenceNumber,
      List<DataFile> inputs,
      List<DataFile> outputs,
      Map<String, RoaringBitmap> carried) {}

  private final List<StagedWork.Rewritten> work;
  private final boolean removesRows;
  private final Set<String> suspectDeletes;
  private final Map<String, RowMap> rowMaps = new HashMap<>();

  RewriteProposal(
      List<StagedWork.Rewritten> work,
      boolean removesRows,
      Set<String> suspectDeletes,
      Map<String, String> notes) {
    super(notes);
    this.suspectDeletes = suspectDeletes;
    this.removesRows = removesRows;
    this.work = work;
  }

  @Override
  SnapshotFiles select(SnapshotFiles head) {
    List<String> locations = new ArrayList<>(suspectDeletes);
    Set<PartitionId> partitions = new HashSet<>();
    for (StagedWork.Rewritten group : work) {
      locations.addAll(group.inputs());
      // Outputs in another spec come under other equality deletes than their inputs.
      group.outputs().stream()
          .filter(file -> head.table().specs().containsKey(file.specId()))
          .forEach(file -> partitions.add(PartitionId.of(file.toDataFile(head.table()))));
    }
    return head.select(locations, partitions);
  }

  @Override
  Optional<Draft> draft(
      SnapshotFiles head, SnapshotWriter writer, SnapshotEdit edit, PositionDeleteEdit positions) {
    List<ValidGroup> valid = new ArrayList<>();
    for (StagedWork.Rewritten group : work) {
      try {
        ValidGroup checked = validate(group, head, edit);
        checked.inputs().forEach(edit::remove);
        for (DataFile output : checked.outputs()) {
          edit.add(output, checked.sequenceNumber());
          RoaringBitmap carried = checked.carried().get(output.location());
          if (carried != null) {
            positions.deleteFromAddedFile(output, carried);
          }
        }
        valid.add(checked);
      } catch (RewriteValidator.StaleWorkException e) {
        reject(group, e);
      }
    }
    if (valid.isEmpty()) {
      return Optional.empty();
    }
    DeleteIndex staying = head.deletes().forDataFiles(file -> !edit.removes(file));
    staying
        .removable(
            file ->
                (!DeleteIndex.isEquality(file) || wasKnown(file))
                    && isDangling(file, staying, valid))
        .forEach(edit::remove);
    positions.moveSharedVectors();
    if (edit.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new Draft(
            writer.write(head, SnapshotRef.MAIN_BRANCH, operation(edit), edit, notes),
            edit,
            effect(valid),
            valid.stream()
                .flatMap(
                    group ->
                        Stream.ofNullable(group.work().rowMap())
                            .map(map -> new CommitReceipt.Move(group.work().inputs(), map)))
                .toList(),
            valid.stream().map(group -> group.work().id()).toList(),
            valid.stream()
                .flatMap(group -> group.carried().values().stream())
                .mapToLong(RoaringBitmap::getLongCardinality)
                .sum()));
  }

  private String operation(SnapshotEdit edit) {
    if (!removesRows) {
      return DataOperations.REPLACE;
    }
    return edit.added().isEmpty() ? DataOperations.DELETE : DataOperations.OVERWRITE;
  }

  private CommitReceipt.Effect effect(List<ValidGroup> valid) {
    if (removesRows) {
      return CommitReceipt.Effect.REMOVES_ROWS;
    }
    return valid.stream().anyMatch(RewriteProposal::changesSpec)
        ? CommitReceipt.Effect.REPARTITIONS
        : CommitReceipt.Effect.KEEPS_ROWS;
  }

  private ValidGroup validate(StagedWork.Rewritten group, SnapshotFiles head, SnapshotEdit edit)
      throws RewriteValidator.StaleWorkException {
    FrozenTable table = head.table();
    RewriteValidator validator = validatorFor(group, head);
    List<DataFile> inputs = new ArrayList<>();
    for (String location : group.inputs()) {
      inputs.add(validator.requireUnchangedInput(location));
    }
    if (inputs.stream().anyMatch(edit::removes)) {
      throw new RewriteValidator.StaleWorkException("another group rewrites the same files");
    }
    if (!group.outputs().stream().allMatch(file -> table.specs().containsKey(file.specId()))) {
      throw new RewriteValidator.StaleWorkException("its partition spec was removed");
    }
    List<DataFile> outputs = group.outputs().stream().map(file -> file.toDataFile(table)).toList();
    validator.checkEqualityDeletes(inputs, outputs, group.columns());
    Map<String, RoaringBitmap> carried = new HashMap<>();
    validator
        .newlyDeletedPositions(inputs)
        .forEach(
            (input, deleted) ->
                rowMaps
                    .computeIfAbsent(
                        requireNonNull(group.rowMap()),
                        location -> RowMap.read(table.io().newInputFile(location)))
                    .remap(input, deleted, carried));
    return new ValidGroup(group, validator.sequenceNumber(), inputs, outputs, carried);
  }

  private static boolean isDangling(
      DeleteFile deletes, DeleteIndex staying, List<ValidGroup> valid) {
    return !staying.hasTargets(deletes)
        && !(DeleteIndex.isEquality(deletes)
            && valid.stream()
                .anyMatch(
                    group ->
                        group.outputs().stream()
                            .anyMatch(
                                output ->
                                    staying.applies(deletes, output, group.sequenceNumber()))));
  }

  private static boolean changesSpec(ValidGroup group) {
    return Stream.concat(group.inputs().stream(), group.outputs().stream())
            .map(DataFile::specId)
            .distinct()
            .count()
        > 1;
  }
}
