package io.sinter.engine.internal.storage;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.sinter.engine.internal.storage.DeletionResult.Space;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.util.LocationUtil;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ListObjectVersionsResponse;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.ObjectVersion;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.Tag;

/** Iceberg's {@link S3FileIO} for one scope of credentials, whose deletes do what they report. */
final class S3IO extends S3FileIO implements AccountedDeletes {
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
    io.initialize(properties);
    return io;
  }

  @Override
  public void deleteFile(String location) {
    deleteOne(location);
  }

  @Override
  public void deleteFiles(Iterable<String> locations) {
    delete(BulkDeletion.toList(locations)).throwIfFailed();
  }

  /** Iceberg's own deletes hide a tagging that failed, and the delete markers in S3's answers. */
  @Override
  public DeletionResult delete(List<String> locations) {
    Map<String, List<String>> byBucket =
        locations.stream().filter(this::fitsInBatch).collect(groupingBy(this::bucket));
    List<List<String>> batches = new ArrayList<>();
    int size = settings.deleteBatchSize();
    for (List<String> all : byBucket.values()) {
      for (int from = 0; from < all.size(); from += size) {
        batches.add(all.subList(from, Math.min(all.size(), from + size)));
      }
    }
    Map<String, Space> done = new HashMap<>();
    Parallel.map(batches, this::deleteBatch).forEach(done::putAll);
    // What a batch left is tried alone, which also gives its failure a cause.
    return DeletionResult.ofEach(
        locations,
        location -> requireNonNullElseGet(done.get(location), () -> deleteOne(location)));
  }

  @Override
  public Optional<String> whyForbidden(String location) {
    if (Locations.isInS3Tables(location)) {
      return Optional.of("S3 Tables lets no client delete, and removes unreferenced files itself");
    }
    // Tags in place of deletes hand the files to a lifecycle rule.
    return settings.isDeleteEnabled() || !settings.deleteTags().isEmpty()
        ? Optional.empty()
        : Optional.of(
            "s3.delete-enabled is false. To let Sinter delete, set it to true in Sinter's properties for the catalog");
  }

  /** S3 lists by key, and the newest version or delete marker of a key first. */
  @Override
  public void forEachOldVersion(String folder, Consumer<FileInfo> visitor) {
    String prefix = LocationUtil.stripTrailingSlash(folder) + "/";
    String root = prefix.substring(0, prefix.length() - key(prefix).length());
    Map<String, Instant> changed = new HashMap<>();
    for (ListObjectVersionsResponse page :
        client.listObjectVersionsPaginator(
            request -> request.bucket(bucket(prefix)).prefix(key(prefix)))) {
      page.deleteMarkers()
          .forEach(marker -> changed.putIfAbsent(marker.key(), marker.lastModified()));
      for (ObjectVersion version : page.versions()) {
        Instant time = changed.computeIfAbsent(version.key(), key -> version.lastModified());
        if (!Boolean.TRUE.equals(version.isLatest())) {
          visitor.accept(new FileInfo(root + version.key(), version.size(), time.toEpochMilli()));
        }
      }
      changed.keySet().removeIf(key -> !key.equals(page.nextKeyMarker()));
    }
  }

  /** Leaves out the objects that cannot be deleted by name, so that none becomes an orphan. */
  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    return CloseableIterable.filter(
        CloseableIterable.withNoopClose(super.listPrefix(prefix)),
        file -> NAMEABLE.matcher(file.location()).matches());
  }

  private boolean fitsInBatch(String location) {
    return settings.deleteTags().isEmpty()
        && whyForbidden(location).isEmpty()
        && NAMEABLE.matcher(location).matches();
  }

  /** Gives the files that S3 says it has deleted. They are all in one bucket. */
  private Map<String, Space> deleteBatch(List<String> locations) {
    List<ObjectIdentifier> objects =
        locations.stream().map(file -> ObjectIdentifier.builder().key(key(file)).build()).toList();
    Map<String, Space> byKey = new HashMap<>();
    try {
      client
          .deleteObjects(
              request ->
                  request.bucket(bucket(locations.get(0))).delete(all -> all.objects(objects)))
          .deleted()
          .forEach(object -> byKey.put(object.key(), spaceAfter(object.deleteMarker())));
    } catch (RuntimeException e) {
      // Some stores and signers take no batch.
      return Map.of();
    }
    return locations.stream()
        .filter(location -> byKey.containsKey(key(location)))
        .collect(
            toMap(
                location -> location,
                location -> requireNonNull(byKey.get(key(location))),
                (one, same) -> one));
  }

  private Space deleteOne(String location) {
    checkDeletable(location);
    if (!settings.deleteTags().isEmpty()) {
      tag(location);
    }
    if (!settings.isDeleteEnabled()) {
      return Space.RETAINED;
    }
    return spaceAfter(
        client
            .deleteObject(request -> request.bucket(bucket(location)).key(key(location)))
            .deleteMarker());
  }

  /** A bucket with versions only lays a marker over the object. */
  private static Space spaceAfter(@Nullable Boolean deleteMarker) {
    return Boolean.TRUE.equals(deleteMarker) ? Space.RETAINED : Space.FREED;
  }

  private String bucket(String location) {
    String name = location.split("/", 4)[2];
    return settings.bucketToAccessPointMapping().getOrDefault(name, name);
  }

  private static String key(String location) {
    String[] parts = location.split("/", 4);
    return parts.length < 4 ? "" : parts[3];
  }

  private void tag(String location) {
    String bucket = bucket(location);
    String key = key(location);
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
    Optional<String> forbidden = whyForbidden(location);
    if (forbidden.isPresent()) {
      throw new IllegalStateException(
          "Cannot delete %s because %s.".formatted(location, forbidden.get()));
    }
    if (!NAMEABLE.matcher(location).matches()) {
      throw new IllegalArgumentException(
          "Cannot delete %s: Iceberg truncates a name at \"?\" or \"#\", and would delete another object."
              .formatted(location));
    }
  }
}
