package io.sinter.engine.storage;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileInfo;
import software.amazon.awssdk.services.s3.S3Client;

/** Iceberg's {@link S3FileIO} for one scope of credentials, whose deletes do what they report. */
final class S3IO extends S3FileIO {
  private static final Pattern NAMEABLE = Pattern.compile("s3[an]?://(?!.*://)[^?#]*");

  private final boolean deletes;

  private S3IO(S3Client client, Map<String, String> properties) {
    super(() -> client);
    S3FileIOProperties settings = new S3FileIOProperties(properties);
    // Tags in place of deletes hand the files to a lifecycle rule.
    this.deletes = settings.isDeleteEnabled() || !settings.deleteTags().isEmpty();
  }

  static S3IO open(RenewedGrant grants, String scope) {
    Map<String, String> properties = new HashMap<>(grants.current().propertiesFor(scope));
    properties.put("init-creation-stacktrace", "false");
    // It needs an asynchronous client, which the distribution lacks.
    properties.put(S3FileIOProperties.S3_ANALYTICS_ACCELERATOR_ENABLED, "false");
    S3IO io = new S3IO(new GrantedS3Client(grants, scope), properties);
    io.initialize(properties);
    return io;
  }

  @Override
  public void deleteFile(String location) {
    checkDeletable(location);
    super.deleteFile(location);
  }

  @Override
  public void deleteFiles(Iterable<String> locations) {
    locations.forEach(this::checkDeletable);
    super.deleteFiles(locations);
  }

  /** Leaves out the objects that cannot be deleted by name, so that none becomes an orphan. */
  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    return CloseableIterable.filter(
        CloseableIterable.withNoopClose(super.listPrefix(prefix)),
        file -> NAMEABLE.matcher(file.location()).matches());
  }

  private void checkDeletable(String location) {
    if (!deletes) {
      // Iceberg would skip the request, and report success.
      throw new IllegalStateException(
          "Cannot delete %s: s3.delete-enabled is false. Turn it on where it is set, in the catalog or in Sinter's properties for it."
              .formatted(location));
    }
    if (!NAMEABLE.matcher(location).matches()) {
      throw new IllegalArgumentException(
          "Cannot delete %s: Iceberg cuts a name at \"?\" or \"#\", and would delete another object."
              .formatted(location));
    }
  }
}
