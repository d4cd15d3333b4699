package io.sinter.cli.demo;

import io.sinter.cli.config.Configuration;
import io.sinter.cli.config.Setting;
import io.sinter.cli.config.SettingSources;
import io.sinter.cli.server.Logging;
import io.sinter.cli.server.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The demo's server and folder, which are removed even after Ctrl-C. */
public final class DemoServer implements AutoCloseable {
  private final Path folder;
  private final boolean temporary;
  private final Thread hook = new Thread(this::shutDown, "sinter-shutdown");
  private final List<Runnable> stops = new CopyOnWriteArrayList<>();
  private final Server server;
  private volatile boolean closing;

  private DemoServer(
      Map<Setting, String> settings,
      Map<String, String> environment,
      Path folder,
      boolean temporary) {
    this.folder = folder;
    this.temporary = temporary;
    // Of the environment only the tokens count, so that the demo never writes to a real catalog.
    Map<String, String> tokens = new HashMap<>(environment);
    tokens
        .keySet()
        .retainAll(Set.of(Setting.ADMIN_TOKEN.variable(), Setting.READ_TOKEN.variable()));
    try {
      this.server =
          Server.start(
              Configuration.read(new SettingSources(settings, tokens, null), Map.of(), Map.of()),
              Clock.systemUTC());
    } catch (RuntimeException e) {
      removeFolder();
      throw e;
    }
    stops.add(server::close);
    Runtime.getRuntime().addShutdownHook(hook);
  }

  public static DemoServer open(
      @Nullable String port,
      @Nullable String adminPort,
      @Nullable Path dataDir,
      Map<String, String> environment) {
    Logging.setLevel("error");
    try {
      Path folder = dataDir == null ? Files.createTempDirectory("sinter-demo") : dataDir;
      Map<Setting, String> settings =
          Map.of(
              Setting.PORT, port == null ? portIfFree(8181) : port,
              Setting.ADMIN_PORT, adminPort == null ? portIfFree(8182) : adminPort,
              Setting.DATA_DIR, folder.toString());
      return new DemoServer(settings, environment, folder.toAbsolutePath(), dataDir == null);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot create a temporary directory. Give --data-dir.", e);
    }
  }

  Server server() {
    return server;
  }

  Path folder() {
    return folder;
  }

  boolean isClosing() {
    return closing;
  }

  /** Has something stopped before the server stops. */
  void onClose(Runnable stop) {
    stops.add(0, stop);
  }

  @Override
  public void close() {
    if (!closing) {
      Runtime.getRuntime().removeShutdownHook(hook);
    }
    shutDown();
  }

  private synchronized void shutDown() {
    if (!closing) {
      closing = true;
      stops.forEach(Runnable::run);
      removeFolder();
    }
  }

  private void removeFolder() {
    if (temporary) {
      try (Stream<Path> paths = Files.walk(folder)) {
        for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(path);
        }
      } catch (IOException e) {
        throw new UncheckedIOException("Cannot remove " + folder, e);
      }
    }
  }

  private static String portIfFree(int port) {
    try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return String.valueOf(socket.getLocalPort());
    } catch (IOException e) {
      return "0";
    }
  }
}
