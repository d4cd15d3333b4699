package io.sinter.engine.internal.storage;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileInfo;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.Tag;

/** Iceberg's {@link S3FileIO} for one scope of credentials, whose deletes do what they report. */
final class S3IO extends S3FileIO {
  private static final Pattern NAMEABLE = Pattern.compile("s3[an]?://(?!.*://)[^?#]*");

  private final S3Client client;
  private final S3FileIOProperties settings;

  private S3IO(S3Client client, Map<String, String> properties) {
    super(() -> client);
    this.client = client;
    this.settings = new S3FileIOProperties(properties);
  }

  static S3IO open(RenewingStorageAccess access, String scope) {
    Map<String, String> properties = new HashMap<>(access.current().propertiesFor(scope));
    properties.put("init-creation-stacktrace", "false");
    // It needs an asynchronous client, which the distribution lacks.
    properties.put(S3FileIOProperties.S3_ANALYTICS_ACCELERATOR_ENABLED, "false");
    S3IO io = new S3IO(new RenewingS3Client(access, scope), properties);
    // Iceberg only logs a tagging that failed, so it is not told of the tags.
    properties.keySet().removeIf(key -> key.startsWith(S3FileIOProperties.DELETE_TAGS_PREFIX));
    io.initialize(properties);
    return io;
  }

  @Override
  public void deleteFile(String location) {
    checkDeletable(location);
    tag(location);
    super.deleteFile(location);
  }

  @Override
  public void deleteFiles(Iterable<String> locations) {
    locations.forEach(this::checkDeletable);
    if (settings.deleteTags().isEmpty()) {
      super.deleteFiles(locations);
    } else {
      BulkDeletion.forEach(locations, this::deleteFile);
    }
  }

  /** Leaves out the objects that cannot be deleted by name, so that none becomes an orphan. */
  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    return CloseableIterable.filter(
        CloseableIterable.withNoopClose(super.listPrefix(prefix)),
        file -> NAMEABLE.matcher(file.location()).matches());
  }

  private void tag(String location) {
    if (settings.deleteTags().isEmpty()) {
      return;
    }
    String[] parts = location.split("/", 4);
    String bucket = settings.bucketToAccessPointMapping().getOrDefault(parts[2], parts[2]);
    String key = parts[3];
    try {
      // A put replaces all tags, and S3 refuses two of one name.
      Map<String, Tag> tags = new LinkedHashMap<>();
      client
          .getObjectTagging(request -> request.bucket(bucket).key(key))
          .tagSet()
          .forEach(tag -> tags.put(tag.key(), tag));
      settings.deleteTags().forEach(tag -> tags.put(tag.key(), tag));
      client.putObjectTagging(
          request -> request.bucket(bucket).key(key).tagging(set -> set.tagSet(tags.values())));
    } catch (S3Exception e) {
      // A bucket with versions has another answer than 404 for an object that was deleted.
      if (newInputFile(location).exists()) {
        throw new IllegalStateException(
            "Cannot add the tags of s3.delete.tags.* to %s: %s".formatted(location, e.getMessage()),
            e);
      }
    }
  }

  private void checkDeletable(String location) {
    // Tags in place of deletes hand the files to a lifecycle rule.
    if (!settings.isDeleteEnabled() && settings.deleteTags().isEmpty()) {
      // Iceberg would skip the request, and report success.
      throw new IllegalStateException(
          "Cannot delete %s: s3.delete-enabled is false. Enable it where it is set, in the catalog or in Sinter's properties for it."
              .formatted(location));
    }
    if (!NAMEABLE.matcher(location).matches()) {
      throw new IllegalArgumentException(
          "Cannot delete %s: Iceberg truncates a name at \"?\" or \"#\", and would delete another object."
              .formatted(location));
    }
  }
}
