package io.sinter.engine.internal.storage;

import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.io.DelegateFileIO;

/** The stores whose SDKs are too large for the distribution, and go into its add-ons folder. */
enum StorageAddOn {
  GCS(
      "org.apache.iceberg.gcp.gcs.GCSFileIO",
      "com.google.cloud.storage.Storage",
      "iceberg-gcp-bundle"),
  AZURE(
      "org.apache.iceberg.azure.adlsv2.ADLSFileIO",
      "com.azure.storage.file.datalake.DataLakeFileClient",
      "iceberg-azure-bundle");

  private final String implementation;
  private final String sdkClass;
  private final String bundle;

  StorageAddOn(String implementation, String sdkClass, String bundle) {
    this.implementation = implementation;
    this.sdkClass = sdkClass;
    this.bundle = bundle;
  }

  DelegateFileIO open(StorageAccess access, String location) {
    try {
      Class.forName(sdkClass, false, StorageAddOn.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(
          "Cannot reach %s without %s. Put that jar into the addons directory, next to bin, and restart Sinter."
              .formatted(location, bundle));
    }
    return new ConfirmedDeletesIO(
        (DelegateFileIO)
            CatalogUtil.loadFileIO(
                implementation, access.properties(), null, access.credentials()));
  }
}
