package io.sinter.engine.internal.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.rewrite.FileOwnership;
import io.sinter.engine.internal.rewrite.RefusedFile;
import io.sinter.engine.internal.rewrite.RefusedFileException;
import io.sinter.engine.internal.rewrite.RefusedFiles;
import io.sinter.engine.internal.storage.Causes;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;

/** The refusals that are in force for a selection of one snapshot's files. */
public final class ActiveRefusals {
  private static final int MAX_ASKED_BY_LITE = 100;

  private final SnapshotFiles snapshotFiles;
  private final RefusedFiles store;
  private final Map<String, RefusedFile> inForce = new LinkedHashMap<>();

  /** The data files to which a refused delete file applies, so that their live rows are unknown. */
  private final Map<String, RefusedFile> byTarget = new HashMap<>();

  /** It reads no manifest unless the store holds a refusal. */
  public ActiveRefusals(SnapshotFiles files, RefusedFiles store) {
    this.snapshotFiles = files;
    this.store = store;
    Map<String, RefusedFile> stored = new LinkedHashMap<>();
    store.all().forEach(refused -> stored.put(refused.location(), refused));
    if (!stored.isEmpty()) {
      Stream.concat(files.dataFiles().stream(), files.deletes().all().stream())
          .forEach(
              file -> {
                RefusedFile refused = stored.get(file.location());
                if (refused != null && refused.basis().equals(fingerprint(file, refused.cause()))) {
                  activate(file, refused);
                }
              });
    }
  }

  /** Those of the whole snapshot, for which it loads the refused files alone. */
  public static ActiveRefusals ofTable(SnapshotFiles files, RefusedFiles store) {
    return new ActiveRefusals(
        files.select(store.all().stream().map(RefusedFile::location).toList()), store);
  }

  public synchronized List<RefusedFile> all() {
    return List.copyOf(inForce.values());
  }

  /** The refusal, of the file or of a delete file, that keeps this type of run from reading it. */
  public synchronized Optional<RefusedFile> find(DataFile file, RunType type) {
    return Optional.ofNullable(inForce.get(file.location()))
        .filter(refused -> refused.cause() != RefusedFile.Cause.TRANSFORM || type == RunType.FULL)
        .or(() -> Optional.ofNullable(byTarget.get(file.location())));
  }

  /** Sentences on the first of some refusals, and on how many there are. */
  public static Optional<String> describe(List<RefusedFile> files) {
    String more =
        files.size() > 1 ? " and " + Units.plural(files.size() - 1, "more refused file") : "";
    return files.stream()
        .findFirst()
        .map(
            first ->
                first.reason() + " Sinter skips this file" + more + "." + wayOut(first.cause()));
  }

  private static String wayOut(RefusedFile.Cause cause) {
    return cause.needsRepair() ? " Restore it, or preview a repair." : "";
  }

  public void add(RefusedFileException refusal) {
    String location = refusal.file().location();
    RefusedFile.Cause cause = refusal.refusalCause();
    String basis = fingerprint(refusal.file(), cause);
    String revision =
        cause == RefusedFile.Cause.FOREIGN ? "" : storageRevision(location).orElse("");
    RefusedFile refused =
        new RefusedFile(location, cause, Causes.describe(refusal), basis, revision);
    store.add(refused);
    if (refusal.file() instanceof DeleteFile) {
      // A path can be listed more than once, and a Puffin file holds many vectors.
      snapshotFiles.deletes().all().stream()
          .filter(file -> file.location().equals(location))
          .forEach(file -> activate(file, refused));
    } else {
      activate(refusal.file(), refused);
    }
  }

  /**
   * Forgets files that have left the table, or that the table now reads in another way. Unless the
   * run is a routine Lite, it also asks the storage about each of the others, and forgets those
   * that were written again in their place, and those that were another table's.
   */
  public static void dropOutdated(SnapshotFiles files, JobRequest request) {
    ActiveRefusals refusals = ofTable(files, request.refused());
    boolean thorough = request.manual() || request.type() != RunType.LITE;
    // A mount that was away for a while must not keep its files from Lite until the next Medium.
    Set<RefusedFile> missing =
        refusals.all().stream()
            .filter(refused -> refused.cause() == RefusedFile.Cause.MISSING)
            .limit(MAX_ASKED_BY_LITE)
            .collect(toSet());
    List<String> lapsed =
        request.refused().all().stream()
            .filter(
                refused ->
                    !refusals.inForce.containsKey(refused.location())
                        || ((thorough || missing.contains(refused))
                            && refusals.mayHaveChanged(refused)))
            .map(RefusedFile::location)
            .toList();
    if (!lapsed.isEmpty()) {
      request.refused().remove(lapsed);
    }
  }

  /**
   * Refuses those of the files, and of their delete files, that are not the table's to read.
   *
   * @return whether there are any
   */
  public boolean refuseForeign(List<DataFile> inputs, FileOwnership ownership) {
    Map<String, ContentFile<?>> files = new LinkedHashMap<>();
    for (DataFile input : inputs) {
      files.put(input.location(), input);
      snapshotFiles
          .deletes()
          .positionDeletesOf(input)
          .forEach(file -> files.put(file.location(), file));
      snapshotFiles
          .deletes()
          .equalityDeletesOf(input)
          .forEach(file -> files.put(file.location(), file));
    }
    Map<String, String> reasons = ownership.findForeignFiles(snapshotFiles.table(), files.keySet());
    reasons.forEach(
        (location, problem) -> {
          var file = requireNonNull(files.get(location));
          add(new RefusedFileException(file, RefusedFile.Cause.FOREIGN, problem, null));
        });
    return !reasons.isEmpty();
  }

  /** Whose a file is depends on other tables, so that is asked anew. */
  private boolean mayHaveChanged(RefusedFile refused) {
    return refused.cause() == RefusedFile.Cause.FOREIGN
        || storageRevision(refused.location())
            .filter(now -> !now.equals(refused.revision()))
            .isPresent();
  }

  private synchronized void activate(ContentFile<?> file, RefusedFile refused) {
    inForce.put(file.location(), refused);
    if (file instanceof DeleteFile deletes) {
      snapshotFiles
          .deletes()
          .targets(deletes)
          .forEach(target -> byTarget.put(target.location(), refused));
    }
  }

  /** Widening a column, fixing the name mapping or deleting a row may make a file acceptable. */
  private String fingerprint(ContentFile<?> file, RefusedFile.Cause cause) {
    long deletedRows =
        switch (cause) {
          case VALUE, PARTITION, TRANSFORM ->
              file instanceof DataFile data ? snapshotFiles.deletes().deletedRows(data) : 0;
          case TYPE, UNSUPPORTED, DAMAGED, MISSING, FOREIGN -> 0;
        };
    Table table = snapshotFiles.table();
    String facts =
        List.of(
                String.valueOf(file.fileSequenceNumber()),
                table.schema().schemaId(),
                table.spec().specId(),
                table.properties().getOrDefault(TableProperties.DEFAULT_NAME_MAPPING, ""),
                file.fileSizeInBytes(),
                file.recordCount(),
                deletedRows)
            .toString();
    return UUID.nameUUIDFromBytes(facts.getBytes(UTF_8)).toString();
  }

  /** Empty if the storage does not say, as when Sinter's credentials cannot list. */
  private Optional<String> storageRevision(String location) {
    try {
      if (snapshotFiles.table().io() instanceof SupportsPrefixOperations listing) {
        for (FileInfo file : listing.listPrefix(location)) {
          return Optional.of(file.size() + "@" + file.createdAtMillis());
        }
      }
      return Optional.of(
          String.valueOf(snapshotFiles.table().io().newInputFile(location).getLength()));
    } catch (RuntimeException e) {
      return Optional.empty();
    }
  }
}
