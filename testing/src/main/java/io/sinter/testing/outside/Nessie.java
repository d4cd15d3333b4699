package io.sinter.testing.outside;

import io.sinter.testing.simulated.Dialect;
import io.sinter.testing.simulated.Quirk;
import io.sinter.testing.simulated.TestCatalog;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * Nessie on a free loopback port, with its commits in memory and its warehouse in a MinIO of its
 * own. It wants a bearer token, vends no keys, and signs its clients' requests to storage.
 */
public final class Nessie implements TestCatalog {
  private static final String WAREHOUSE = "warehouse";
  private static final String S3_OPTIONS = "nessie.catalog.service.s3.default-options.";
  private static final Pattern LISTENING =
      Pattern.compile("Listening on: (http://127\\.0\\.0\\.1:\\d+)\\D");

  private final SignedTokens tokens = new SignedTokens();
  private final Map<String, String> issued = new ConcurrentHashMap<>();
  private final S3Server s3;
  private final ChildProcess program;
  private final URI uri;

  public Nessie(Path folder) {
    this.s3 = new S3Server(folder.resolve("minio"));
    List<String> command = new ArrayList<>(List.of(Peer.NESSIE.java(), "-Xmx512m"));
    command.addAll(List.of(ChildProcess.SHORT_LIVED.split(" ")));
    settings().forEach((key, value) -> command.add("-D" + key + "=" + value));
    command.addAll(List.of("-jar", Peer.NESSIE.classpath()));
    this.program = new ChildProcess(folder.resolve("nessie"), Map.of(), command);
    this.uri = URI.create(program.awaitOutput(LISTENING).group(1) + "/iceberg");
  }

  @Override
  public URI uri() {
    return uri;
  }

  /** Nessie tells Sinter all about storage. */
  @Override
  public Map<String, String> properties(String user) {
    return new HashMap<>(
        Map.of("warehouse", WAREHOUSE, "token", issued.computeIfAbsent(user, tokens::tokenFor)));
  }

  /**
   * An engine has keys of its own for storage. Iceberg 1.12 no longer reads the properties in which
   * this Nessie names its signer, so the header turns signing off.
   */
  @Override
  public Map<String, String> engineProperties(String user) {
    Map<String, String> properties = properties(user);
    properties.putAll(s3.direct());
    properties.put("header.X-Iceberg-Access-Delegation", "vended-credentials");
    return properties;
  }

  @Override
  public boolean has(Quirk quirk) {
    return Dialect.NESSIE.has(quirk);
  }

  public S3Server s3() {
    return s3;
  }

  @Override
  public void close() {
    try (s3) {
      program.close();
    }
  }

  private Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>();
    settings.put("quarkus.http.host", "127.0.0.1");
    settings.put("quarkus.http.port", "0");
    settings.put("quarkus.http.access-log.enabled", "false");
    settings.put("quarkus.management.host", "127.0.0.1");
    settings.put("quarkus.management.port", String.valueOf(Ports.free()));
    settings.put("quarkus.otel.sdk.disabled", "true");
    settings.put("quarkus.google.cloud.enable-metadata-server", "false");
    settings.put("nessie.server.authentication.enabled", "true");
    settings.put("quarkus.oidc.client-id", "nessie");
    settings.put("quarkus.oidc.public-key", tokens.publicKey());
    settings.put("nessie.catalog.default-warehouse", WAREHOUSE);
    settings.put(
        "nessie.catalog.warehouses." + WAREHOUSE + ".location",
        "s3://" + S3Server.BUCKET + "/" + WAREHOUSE);
    settings.put(S3_OPTIONS + "endpoint", s3.uri().toString());
    settings.put(S3_OPTIONS + "path-style-access", "true");
    settings.put(S3_OPTIONS + "region", S3Server.REGION.id());
    settings.put(S3_OPTIONS + "access-key", "urn:nessie-secret:quarkus:minio");
    settings.put("minio.name", S3Server.ROOT.accessKeyId());
    settings.put("minio.secret", S3Server.ROOT.secretAccessKey());
    return settings;
  }
}
