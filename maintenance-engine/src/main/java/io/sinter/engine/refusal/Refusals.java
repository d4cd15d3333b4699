package io.sinter.engine.refusal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sinter.engine.layout.Layout;
import io.sinter.engine.storage.Causes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;

/** The refusals that are in force for one snapshot of a table. */
public final class Refusals {
  private final Layout layout;
  private final RefusedFiles store;
  private final Map<String, RefusedFile> inForce = new LinkedHashMap<>();

  /** It reads no manifest unless the store holds a refusal. */
  public Refusals(Layout layout, RefusedFiles store) {
    this.layout = layout;
    this.store = store;
    Map<String, RefusedFile> stored = new LinkedHashMap<>();
    store.all().forEach(refused -> stored.put(refused.location(), refused));
    if (!stored.isEmpty()) {
      Stream.concat(layout.dataFiles().stream(), layout.deletes().all().stream())
          .forEach(
              file -> {
                RefusedFile refused = stored.get(file.location());
                if (refused != null && refused.basis().equals(basis(file))) {
                  inForce.put(file.location(), refused);
                }
              });
    }
  }

  public synchronized List<RefusedFile> all() {
    return List.copyOf(inForce.values());
  }

  public synchronized boolean isEmpty() {
    return inForce.isEmpty();
  }

  public synchronized Optional<RefusedFile> of(ContentFile<?> file) {
    return Optional.ofNullable(inForce.get(file.location()));
  }

  public void add(RefusedFileException refusal) {
    String location = refusal.file().location();
    RefusedFile refused =
        new RefusedFile(
            location,
            refusal.refusalCause(),
            Causes.describe(refusal),
            basis(refusal.file()),
            revision(location).orElse(""));
    store.add(refused);
    synchronized (this) {
      inForce.put(location, refused);
    }
  }

  /** Forgets files that have left the table, or that the table now reads in another way. */
  public synchronized void forgetLapsed() {
    forget(store.all().stream().filter(refused -> !inForce.containsKey(refused.location())));
  }

  /** Forgets files that were written again in their place. It costs a request for each refusal. */
  public synchronized void forgetReplaced() {
    forget(
        all().stream()
            .filter(
                refused ->
                    revision(refused.location())
                        .filter(now -> !now.equals(refused.revision()))
                        .isPresent()));
  }

  private void forget(Stream<RefusedFile> files) {
    List<String> locations = files.map(RefusedFile::location).toList();
    if (!locations.isEmpty()) {
      store.remove(locations);
      locations.forEach(inForce::remove);
    }
  }

  /** Widening a column or mending the name mapping may be all that a file needs. */
  private String basis(ContentFile<?> file) {
    Table table = layout.table();
    String facts =
        List.of(
                file.fileSequenceNumber() + " " + file.specId(),
                table.schema().schemaId(),
                table.spec().specId(),
                table.properties().getOrDefault(TableProperties.DEFAULT_NAME_MAPPING, ""),
                // Each vector of a Puffin file has its own count.
                file.format().isSplittable() ? file.recordCount() : 0,
                file.fileSizeInBytes())
            .toString();
    return UUID.nameUUIDFromBytes(facts.getBytes(UTF_8)).toString();
  }

  /** Empty if the storage does not say, as when Sinter's credentials cannot list. */
  private Optional<String> revision(String location) {
    try {
      if (layout.table().io() instanceof SupportsPrefixOperations listing) {
        for (FileInfo file : listing.listPrefix(location)) {
          return Optional.of(file.size() + "@" + file.createdAtMillis());
        }
      }
      return Optional.of(String.valueOf(layout.table().io().newInputFile(location).getLength()));
    } catch (RuntimeException e) {
      return Optional.empty();
    }
  }
}
