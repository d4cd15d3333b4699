package io.sinter.engine.internal.storage;

import java.util.Map;
import org.apache.iceberg.io.DelegateFileIO;
import org.apache.iceberg.io.FileInfo;

/** Looks whether a deleted file is gone. Iceberg's GCS module ignores the results of a batch. */
final class ConfirmedDeletesIO extends RoutingIO implements DelegateFileIO {
  private final DelegateFileIO store;

  ConfirmedDeletesIO(DelegateFileIO store) {
    this.store = store;
  }

  @Override
  public void deleteFile(String location) {
    store.deleteFile(location);
    confirm(location);
  }

  @Override
  public void deleteFiles(Iterable<String> locations) {
    store.deleteFiles(locations);
    BulkDeletion.each(BulkDeletion.toList(locations), this::confirm).throwIfFailed();
  }

  @Override
  protected DelegateFileIO delegateFor(String location) {
    return store;
  }

  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    return store.listPrefix(prefix);
  }

  @Override
  public void deletePrefix(String prefix) {
    store.deletePrefix(prefix);
  }

  @Override
  public Map<String, String> properties() {
    return store.properties();
  }

  @Override
  public void close() {
    store.close();
  }

  private void confirm(String location) {
    if (store.newInputFile(location).exists()) {
      throw new IllegalStateException(
          "Cannot delete %s: it is still there. Check that Sinter may delete it, and that no hold or lease is on it."
              .formatted(location));
    }
  }
}
