package io.sinter.engine.internal.storage;

import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.io.DelegateFileIO;

/** Google Cloud Storage, whose SDK is too large for the distribution and is an add-on. */
final class GcsAddOn {
  private GcsAddOn() {}

  static DelegateFileIO open(StorageAccess access, String location) {
    try {
      Class.forName("com.google.cloud.storage.Storage", false, GcsAddOn.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(
          "Cannot reach %s without iceberg-gcp-bundle. Put that jar into the addons directory, next to bin, and restart Sinter."
              .formatted(location));
    }
    return new ConfirmedDeletesIO(
        (DelegateFileIO)
            CatalogUtil.loadFileIO(
                "org.apache.iceberg.gcp.gcs.GCSFileIO",
                access.properties(),
                null,
                access.credentials()));
  }
}
