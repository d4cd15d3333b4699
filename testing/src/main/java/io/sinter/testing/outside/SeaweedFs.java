package io.sinter.testing.outside;

import io.sinter.testing.simulated.Quirk;
import io.sinter.testing.simulated.TestCatalog;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.util.JsonUtil;

/**
 * SeaweedFS on free loopback ports, with one table bucket and its Iceberg catalog. A user's keys
 * sign the requests to both. The program {@code weed} is on the path.
 */
public final class SeaweedFs implements TestCatalog {
  private static final String BUCKET = "lake";
  private static final Set<Quirk> QUIRKS =
      Set.of(Quirk.FLAT, Quirk.NO_RENAME, Quirk.NO_PARTITION_STATISTICS);
  private static final List<String> PORT_FLAGS =
      List.of(
          "master.port",
          "master.port.grpc",
          "volume.port",
          "volume.port.grpc",
          "filer.port",
          "filer.port.grpc",
          "s3.port",
          "s3.port.grpc",
          "s3.port.iceberg");

  private final Map<String, Integer> ports = new HashMap<>();
  private final ChildProcess program;

  public SeaweedFs(Path folder, List<String> users) throws IOException {
    Files.createDirectories(folder);
    JsonUtil.mapper().writeValue(folder.resolve("s3.json").toFile(), identities(users));
    // Without such a file, the catalog serves a request whose signature it has refused.
    Files.writeString(folder.resolve("iam.json"), "{\"policy\": {\"defaultEffect\": \"Deny\"}}");
    Set<Integer> free = new LinkedHashSet<>();
    while (free.size() < PORT_FLAGS.size()) {
      free.add(Ports.free());
    }
    free.forEach(port -> ports.put(PORT_FLAGS.get(ports.size()), port));
    List<String> command =
        new ArrayList<>(
            List.of(
                // It logs to standard error alone.
                "sh",
                "-c",
                "exec weed \"$@\" 2>&1",
                "weed",
                "-logtostderr",
                "server",
                "-dir=.",
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-master.peers=none",
                "-master.volumeSizeLimitMB=64",
                "-volume.max=32",
                "-volume.minFreeSpace=1MiB",
                "-volume.preStopSeconds=0",
                "-filer",
                "-s3",
                "-s3.config=s3.json",
                "-s3.iam.config=iam.json"));
    ports.forEach((flag, port) -> command.add("-" + flag + "=" + port));
    Map<String, String> environment = Map.of("HOME", folder.toString());
    this.program = new ChildProcess(folder, environment, command);
    program.awaitOutput(Pattern.compile("Start Iceberg REST Catalog Server"));
    program.awaitOutput(Pattern.compile("added volume server"));
    createBucket(folder, environment);
  }

  @Override
  public URI uri() {
    return URI.create("http://127.0.0.1:" + ports.get("s3.port.iceberg"));
  }

  @Override
  public Map<String, String> properties(String user) {
    Map<String, String> properties = new HashMap<>();
    properties.put("prefix", BUCKET);
    properties.put("rest.auth.type", "sigv4");
    properties.put("rest.signing-name", "s3tables");
    properties.put("rest.signing-region", S3Server.REGION.id());
    properties.put("client.region", S3Server.REGION.id());
    properties.put("s3.endpoint", "http://127.0.0.1:" + ports.get("s3.port"));
    properties.put("s3.path-style-access", "true");
    for (String service : List.of("rest", "s3")) {
      properties.put(service + ".access-key-id", keyOf(user));
      properties.put(service + ".secret-access-key", secretOf(user));
    }
    return properties;
  }

  @Override
  public Map<String, String> engineProperties(String user) {
    Map<String, String> properties = properties(user);
    properties.put(CatalogProperties.FILE_IO_IMPL, S3FileIO.class.getName());
    return properties;
  }

  @Override
  public boolean has(Quirk quirk) {
    return QUIRKS.contains(quirk);
  }

  @Override
  public boolean isFrom(String user, String authorization) {
    return authorization.contains("Credential=" + keyOf(user) + "/");
  }

  @Override
  public void close() {
    program.close();
    // Its services also listen on sockets in /tmp, whose names no flag changes.
    ports.forEach(
        (flag, port) -> {
          String service = flag.replace(".port", "").replace('.', '-');
          Path.of("/tmp", "seaweedfs-" + service + "-" + port + ".sock").toFile().delete();
        });
  }

  private void createBucket(Path folder, Map<String, String> environment) {
    String master =
        "-master=127.0.0.1:%d.%d"
            .formatted(ports.get("master.port"), ports.get("master.port.grpc"));
    try (ChildProcess shell =
        new ChildProcess(folder, environment, List.of("weed", "shell", master))) {
      shell.writeLine("s3tables.bucket -create -name " + BUCKET + " -account admin");
      shell.awaitOutput(Pattern.compile("bucket/" + BUCKET));
    }
  }

  private static Map<String, Object> identities(List<String> users) {
    return Map.of("identities", users.stream().map(SeaweedFs::identity).toList());
  }

  private static Map<String, Object> identity(String user) {
    return Map.of(
        "name", user,
        "credentials", List.of(Map.of("accessKey", keyOf(user), "secretKey", secretOf(user))),
        "actions", List.of("Admin"));
  }

  private static String keyOf(String user) {
    return "key-of-" + user;
  }

  private static String secretOf(String user) {
    return "secret-of-" + user;
  }
}
