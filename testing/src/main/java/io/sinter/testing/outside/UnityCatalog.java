package io.sinter.testing.outside;

import io.sinter.testing.simulated.Quirk;
import io.sinter.testing.simulated.TestCatalog;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.iceberg.util.JsonUtil;

/**
 * The open-source Unity Catalog on a free loopback port, with one catalog whose managed tables are
 * on local disk. It wants a bearer token, and each user has one of its admin's.
 */
public final class UnityCatalog implements TestCatalog {
  private static final String CATALOG = "main";

  private final ChildProcess program;
  private final URI api;

  public UnityCatalog(Path folder, List<String> users) throws IOException {
    Path tables = Files.createDirectories(folder.resolve("tables")).toAbsolutePath();
    // In the environment "test" it keeps its database in memory.
    Files.writeString(
        Files.createDirectories(folder.resolve("etc/conf")).resolve("server.properties"),
        """
        server.env=test
        server.authorization=enable
        server.allowed-issuers=internal
        server.audiences=unity
        storage-root.tables=file://%s
        """
            .formatted(tables));
    int port = Ports.free();
    List<String> command = new ArrayList<>(List.of(Peer.UNITY.java(), "-Xmx512m"));
    command.addAll(List.of(ChildProcess.SHORT_LIVED.split(" ")));
    command.addAll(List.of("-cp", Peer.UNITY.classpathWith(UnityMain.class)));
    command.addAll(List.of(UnityMain.class.getName(), String.valueOf(port)));
    command.addAll(users);
    this.program = new ChildProcess(folder, Map.of("NO_GCE_CHECK", "true"), command);
    this.api = URI.create("http://127.0.0.1:" + port + "/api/2.1/unity-catalog/");
    createCatalog(tokenOf(users.get(users.size() - 1)));
  }

  @Override
  public URI uri() {
    return api.resolve("iceberg");
  }

  @Override
  public Map<String, String> properties(String user) {
    return new HashMap<>(Map.of("warehouse", CATALOG, "token", tokenOf(user)));
  }

  @Override
  public boolean has(Quirk quirk) {
    return quirk == Quirk.FLAT;
  }

  @Override
  public void close() {
    program.close();
  }

  private String tokenOf(String user) {
    return program.awaitOutput(Pattern.compile("Token of " + user + ": (\\S+)\\R")).group(1);
  }

  private void createCatalog(String token) throws IOException {
    HttpRequest request =
        HttpRequest.newBuilder(api.resolve("catalogs"))
            .version(HttpClient.Version.HTTP_1_1)
            .header("Authorization", "Bearer " + token)
            .header("Content-Type", "application/json")
            .POST(
                HttpRequest.BodyPublishers.ofString(
                    JsonUtil.mapper().writeValueAsString(Map.of("name", CATALOG))))
            .build();
    HttpResponse<String> response =
        HttpClient.newHttpClient().sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
    if (response.statusCode() != 200) {
      throw new IllegalStateException("Unity did not create a catalog: " + response.body());
    }
  }
}
