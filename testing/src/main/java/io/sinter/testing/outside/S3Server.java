package io.sinter.testing.outside;

import io.sinter.testing.ReferenceCatalog;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.aws.s3.S3FileIO;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.model.Credentials;

/** MinIO on a free loopback port, with one bucket. The program {@code minio} is on the path. */
public final class S3Server implements AutoCloseable {
  public static final String BUCKET = "lake";
  static final Region REGION = Region.US_EAST_1;
  static final AwsBasicCredentials ROOT =
      AwsBasicCredentials.create("test-root", "test-root-secret");

  private static final String POLICY =
      """
      {"Version": "2012-10-17", "Statement": [
        {"Effect": "Allow", "Action": ["s3:*"], "Resource": ["arn:aws:s3:::%1$s/%2$s/*"]},
        {"Effect": "Allow", "Action": ["s3:ListBucket"], "Resource": ["arn:aws:s3:::%1$s"],
         "Condition": {"StringLike": {"s3:prefix": ["%2$s/*"]}}}]}""";

  private final ChildProcess program;
  private final URI uri;
  private final S3Client client;
  private final StsClient tokens;

  public S3Server(Path folder) {
    this.uri = URI.create("http://127.0.0.1:" + Ports.free());
    this.program =
        new ChildProcess(
            folder,
            Map.of(
                "HOME",
                folder.toString(),
                "MINIO_ROOT_USER",
                ROOT.accessKeyId(),
                "MINIO_ROOT_PASSWORD",
                ROOT.secretAccessKey(),
                "MINIO_BROWSER",
                "off",
                "MINIO_UPDATE",
                "off",
                "MINIO_CALLHOME_ENABLE",
                "off"),
            // Quiet, it would not look for updates even without the variable.
            List.of("minio", "server", "--quiet", "--address", uri.getAuthority(), "objects"));
    this.client =
        S3Client.builder()
            .endpointOverride(uri)
            .region(REGION)
            .credentialsProvider(StaticCredentialsProvider.create(ROOT))
            .forcePathStyle(true)
            .build();
    this.tokens =
        StsClient.builder()
            .endpointOverride(uri)
            .region(REGION)
            .credentialsProvider(StaticCredentialsProvider.create(ROOT))
            .build();
    createBucket();
  }

  public URI uri() {
    return uri;
  }

  /** It may do all, and does not go through Iceberg. */
  public S3Client client() {
    return client;
  }

  /** Iceberg's properties for this server at some address, with keys that may do all. */
  public Map<String, String> properties(URI endpoint) {
    return Map.of(
        "s3.endpoint", endpoint.toString(),
        "s3.path-style-access", "true",
        "client.region", REGION.id(),
        "s3.access-key-id", ROOT.accessKeyId(),
        "s3.secret-access-key", ROOT.secretAccessKey());
  }

  /** The properties of a catalog or a client that comes straight here, by Iceberg's own code. */
  public Map<String, String> direct() {
    Map<String, String> properties = new HashMap<>(properties(uri));
    properties.put(CatalogProperties.FILE_IO_IMPL, S3FileIO.class.getName());
    return properties;
  }

  /** The reference catalog, with its warehouse in the bucket. */
  public ReferenceCatalog catalog(Path folder) {
    Map<String, String> properties = direct();
    properties.put(CatalogProperties.WAREHOUSE_LOCATION, "s3://" + BUCKET + "/warehouse");
    return ReferenceCatalog.start(folder, properties);
  }

  /** New temporary keys from MinIO's token service, which are good below this location alone. */
  public Map<String, String> keysFor(String location) {
    Credentials keys =
        tokens
            .assumeRole(
                role ->
                    role.roleArn("arn:minio:iam:::role/unused")
                        .roleSessionName("test")
                        .policy(POLICY.formatted(BUCKET, key(location))))
            .credentials();
    return Map.of(
        "s3.access-key-id", keys.accessKeyId(),
        "s3.secret-access-key", keys.secretAccessKey(),
        "s3.session-token", keys.sessionToken());
  }

  /** The locations of all objects below one. */
  public List<String> list(String location) {
    return client
        .listObjectsV2Paginator(request -> request.bucket(BUCKET).prefix(key(location) + "/"))
        .contents()
        .stream()
        .map(object -> "s3://" + BUCKET + "/" + object.key())
        .toList();
  }

  public static String key(String location) {
    return location.substring(("s3://" + BUCKET + "/").length());
  }

  @Override
  public void close() {
    tokens.close();
    client.close();
    program.close();
  }

  private void createBucket() {
    Instant deadline = Instant.now().plusSeconds(60);
    while (true) {
      try {
        client.createBucket(request -> request.bucket(BUCKET));
        return;
      } catch (RuntimeException e) {
        if (!program.isAlive() || Instant.now().isAfter(deadline)) {
          throw new IllegalStateException(
              "MinIO did not start: " + program.out() + program.err(), e);
        }
        LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
      }
    }
  }
}
