package io.sinter.engine.internal.storage;

import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.apache.iceberg.azure.AzureProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.StorageCredential;
import org.apache.iceberg.io.SupportsStorageCredentials;

/**
 * What one load of a table says about its storage.
 *
 * @param properties the catalog's, under those of the table
 * @param credentials further properties, each for the locations with some prefix
 */
record StorageAccess(Map<String, String> properties, List<StorageCredential> credentials) {
  static final String EXPIRY = "s3.session-token-expires-at-ms";
  private static final Pattern S3_ALIAS = Pattern.compile("^s3[an]:");
  private static final Pattern AZURE_ALIAS = Pattern.compile("^(abfss|wasbs?)(?=:|$)");
  private static final Pattern BLOB_HOST = Pattern.compile("^(abfs://[^/]*)\\.blob\\.");

  static StorageAccess of(FileIO io) {
    return new StorageAccess(
        io.properties(),
        io instanceof SupportsStorageCredentials vended ? vended.credentials() : List.of());
  }

  /** The prefix of the credentials for a location, or "" if there are none. */
  String scopeOf(String location) {
    return closestCredential(location).map(StorageCredential::prefix).orElse("");
  }

  Map<String, String> propertiesFor(String location) {
    Map<String, String> all = new HashMap<>(properties);
    Map<String, String> vended =
        closestCredential(location).map(StorageCredential::config).orElse(Map.of());
    if (vended.containsKey(S3FileIOProperties.ACCESS_KEY_ID)) {
      // A token is good only with the key that it came with.
      all.remove(S3FileIOProperties.SESSION_TOKEN);
    }
    all.putAll(vended);
    return all;
  }

  /** When the first of its credentials runs out, if the catalog has said so. */
  Optional<Instant> expiry() {
    return Stream.concat(Stream.of(properties), credentials.stream().map(StorageCredential::config))
        .flatMap(config -> config.entrySet().stream())
        .filter(entry -> isExpiry(entry.getKey()))
        .map(Map.Entry::getValue)
        .filter(millis -> millis.matches("\\d{1,18}"))
        .map(millis -> Instant.ofEpochMilli(Long.parseLong(millis)))
        .min(Comparator.naturalOrder());
  }

  /** Leaves out the secrets. */
  @Override
  public String toString() {
    return "a grant of storage";
  }

  private Optional<StorageCredential> closestCredential(String location) {
    return credentials.stream()
        .filter(credential -> normalize(location).startsWith(normalize(credential.prefix())))
        .max(Comparator.comparingInt(credential -> normalize(credential.prefix()).length()));
  }

  private static boolean isExpiry(String key) {
    return key.equals(EXPIRY)
        || key.startsWith(AzureProperties.ADLS_SAS_TOKEN_EXPIRES_AT_MS_PREFIX);
  }

  private static String normalize(String location) {
    String s3 = S3_ALIAS.matcher(location).replaceFirst("s3:");
    return BLOB_HOST.matcher(AZURE_ALIAS.matcher(s3).replaceFirst("abfs")).replaceFirst("$1.dfs.");
  }
}
