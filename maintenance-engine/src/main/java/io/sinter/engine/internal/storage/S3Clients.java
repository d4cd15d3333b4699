package io.sinter.engine.internal.storage;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.aws.AwsClientFactory;
import org.apache.iceberg.aws.AwsClientProperties;
import org.apache.iceberg.aws.S3FileIOAwsClientFactories;
import org.apache.iceberg.aws.s3.S3FileIOAwsClientFactory;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.apache.iceberg.aws.s3.signer.S3V4RestSignerClient;
import org.apache.iceberg.rest.ImmutableRemoteSigningConfig;
import org.apache.iceberg.rest.RESTCatalogProperties;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.RemoteSigningConfig;
import org.apache.iceberg.rest.RemoteSigningConfigParser;
import org.apache.iceberg.rest.auth.AuthProperties;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.services.s3.S3Client;

/**
 * The SDK's clients, as Iceberg builds them from properties. Keys and signers go with each request
 * instead, so that thousands of tables share a client, and one look-up of the machine's own
 * credentials.
 */
final class S3Clients {
  private static final Set<String> OF_THE_KEYS =
      Set.of(
          S3FileIOProperties.ACCESS_KEY_ID,
          S3FileIOProperties.SECRET_ACCESS_KEY,
          S3FileIOProperties.SESSION_TOKEN,
          AwsClientProperties.REFRESH_CREDENTIALS_ENDPOINT,
          StorageAccess.EXPIRY,
          "expiration-time");

  private static final Set<String> OF_THE_SIGNER =
      Set.of(
          "signer.endpoint", "s3.signer.endpoint", RESTCatalogProperties.REMOTE_SIGNING_ENDPOINT);

  /** Catalogs and other clients still use the names on the left. */
  private static final Map<String, String> ALIASES =
      Map.of(
          "s3.region", AwsClientProperties.CLIENT_REGION,
          "s3.signer.uri", "signer.uri",
          "s3.signer.endpoint", "signer.endpoint");

  // A client that is dropped may still be in use. It needs no closing: all share one HTTP pool.
  private static final Cache<Map<String, String>, S3Client> SHARED =
      Caffeine.newBuilder().maximumSize(64).build();

  private S3Clients() {}

  static S3Client of(Map<String, String> properties) {
    Map<String, String> settings = settings(properties);
    if (keys(properties).isPresent()) {
      settings.keySet().removeAll(OF_THE_KEYS);
    }
    // What differs from table to table goes with each request, but Iceberg insists on an endpoint.
    settings.keySet().removeAll(OF_THE_SIGNER);
    if (signsRemotely(properties)) {
      settings.put(RESTCatalogProperties.REMOTE_SIGNING_ENDPOINT, "unused");
    }
    return SHARED.get(settings, S3Clients::build);
  }

  /** The catalog's signer, if the properties turn it on. */
  static Optional<S3V4RestSignerClient> signer(Map<String, String> properties) {
    return signsRemotely(properties)
        ? Optional.of(S3V4RestSignerClient.create(settings(properties)))
        : Optional.empty();
  }

  /** The configured or vended keys, unless the properties name another way to sign. */
  static Optional<AwsCredentials> keys(Map<String, String> properties) {
    String id = properties.getOrDefault(S3FileIOProperties.ACCESS_KEY_ID, "");
    String secret = properties.getOrDefault(S3FileIOProperties.SECRET_ACCESS_KEY, "");
    String token = properties.getOrDefault(S3FileIOProperties.SESSION_TOKEN, "");
    if (id.isEmpty()
        || secret.isEmpty()
        || signsRemotely(properties)
        || properties.containsKey(AwsClientProperties.CLIENT_CREDENTIALS_PROVIDER)) {
      return Optional.empty();
    }
    return Optional.of(
        token.isEmpty()
            ? AwsBasicCredentials.create(id, secret)
            : AwsSessionCredentials.create(id, secret, token));
  }

  static boolean signsRemotely(Map<String, String> properties) {
    return Boolean.parseBoolean(properties.get(S3FileIOProperties.REMOTE_SIGNING_ENABLED));
  }

  private static Map<String, String> settings(Map<String, String> properties) {
    Map<String, String> settings = new HashMap<>(properties);
    ALIASES.forEach(
        (alias, name) -> settings.computeIfAbsent(name, absent -> properties.get(alias)));
    if (signsRemotely(properties)) {
      moveHeadersToSigner(settings);
      // Iceberg's signers all sign in as the first one did. This kind also does without a token.
      settings.putIfAbsent(AuthProperties.AUTH_TYPE, AuthProperties.AUTH_TYPE_OAUTH2);
    }
    return settings;
  }

  /** Iceberg's signers share one HTTP client, which would send one catalog's headers to all. */
  private static void moveHeadersToSigner(Map<String, String> settings) {
    RemoteSigningConfig given =
        RemoteSigningConfigParser.fromJson(
            settings.getOrDefault(RESTCatalogProperties.REMOTE_SIGNING_CONFIG, "{}"));
    Map<String, List<String>> headers = new TreeMap<>();
    RESTUtil.configHeaders(settings).forEach((name, value) -> headers.put(name, List.of(value)));
    headers.putAll(given.headers());
    settings.keySet().removeIf(key -> key.startsWith("header."));
    settings.put(
        RESTCatalogProperties.REMOTE_SIGNING_CONFIG,
        RemoteSigningConfigParser.toJson(
            ImmutableRemoteSigningConfig.builder()
                .properties(given.properties())
                .headers(headers)
                .build()));
  }

  private static S3Client build(Map<String, String> settings) {
    Object factory = S3FileIOAwsClientFactories.initialize(settings);
    return factory instanceof S3FileIOAwsClientFactory own
        ? own.s3()
        : ((AwsClientFactory) factory).s3();
  }
}
