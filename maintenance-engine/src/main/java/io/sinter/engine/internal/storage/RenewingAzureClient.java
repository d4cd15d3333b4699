package io.sinter.engine.internal.storage;

import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.models.BlobErrorCode;
import com.azure.storage.blob.models.BlobStorageException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.util.function.Function;
import org.apache.iceberg.exceptions.NotFoundException;

/**
 * Signs each request with the credential of the moment, so that an open file, an upload or a
 * listing outlives the token that it began with. Its failures name the file.
 *
 * @param scope the prefix of the vended credentials to use
 */
record RenewingAzureClient(RenewingStorageAccess access, String scope) {
  private static final int MAX_RENEWALS = 2;

  /**
   * Sends one request, which must bear repeating.
   *
   * @param operation Azure's name for it
   * @throws NotFoundException only if Azure says that this very blob is missing
   */
  <T> T send(String operation, AzureLocation location, Function<BlobContainerClient, T> request) {
    StorageAccess granted = access.current();
    for (int renewals = 0; ; renewals++) {
      AzureAccount account = accountOf(granted, location);
      try {
        return request.apply(AzureClients.of(account).getBlobContainerClient(location.container()));
      } catch (BlobStorageException e) {
        if (e.getStatusCode() != 401 && e.getStatusCode() != 403) {
          throw translate(operation, location, e);
        }
        if (renewals < MAX_RENEWALS) {
          granted = access.renewAfterDenial(granted);
        }
        if (accountOf(granted, location).equals(account)) {
          throw new UncheckedIOException(
              "Storage denies %s on %s: %s".formatted(operation, location, describe(e)),
              new AccessDeniedException(location.toString()));
        }
      }
    }
  }

  private AzureAccount accountOf(StorageAccess granted, AzureLocation location) {
    return AzureAccount.of(granted.propertiesFor(scope), location.host());
  }

  /**
   * Azure also answers 404 for a missing container, and to a request that it takes as anonymous.
   */
  private static RuntimeException translate(
      String operation, AzureLocation location, BlobStorageException failure) {
    BlobErrorCode code = failure.getErrorCode();
    if (BlobErrorCode.BLOB_NOT_FOUND.equals(code)) {
      return new NotFoundException("Cannot read %s: it does not exist", location);
    } else if (BlobErrorCode.BLOB_ARCHIVED.equals(code)
        || BlobErrorCode.BLOB_BEING_REHYDRATED.equals(code)) {
      return new ArchivedFileException(location.toString());
    }
    return new UncheckedIOException(
        new IOException("%s on %s failed: %s".formatted(operation, location, describe(failure))));
  }

  /** The SDK's own message is the whole answer, which can quote what was signed. */
  private static String describe(BlobStorageException failure) {
    BlobErrorCode code = failure.getErrorCode();
    return "status " + failure.getStatusCode() + (code == null ? "" : ", " + code);
  }
}
