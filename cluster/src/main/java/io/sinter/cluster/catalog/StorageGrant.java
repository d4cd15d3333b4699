package io.sinter.cluster.catalog;

import java.util.regex.Pattern;
import org.apache.iceberg.rest.responses.LoadTableResponse;

/** The access to a table's storage that a catalog gives along with the table. */
public enum StorageGrant {
  VENDED_CREDENTIALS,
  REMOTE_SIGNING,
  NONE;

  static final String SIGNING_ENABLED = "s3.remote-signing-enabled";

  private static final Pattern CREDENTIAL =
      Pattern.compile("s3\\.access-key-id|gcs\\.oauth2\\.token|adls\\.(sas-)?token(\\..*)?");

  static StorageGrant of(LoadTableResponse table) {
    if (Boolean.parseBoolean(table.config().get(SIGNING_ENABLED))) {
      return REMOTE_SIGNING;
    }
    return !table.credentials().isEmpty()
            || table.config().keySet().stream().anyMatch(CREDENTIAL.asMatchPredicate())
        ? VENDED_CREDENTIALS
        : NONE;
  }
}
