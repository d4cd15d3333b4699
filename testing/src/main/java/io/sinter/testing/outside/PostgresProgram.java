package io.sinter.testing.outside;

import static java.util.Objects.requireNonNull;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** PostgreSQL from the programs {@code initdb} and {@code postgres} on the path. */
final class PostgresProgram implements Postgres.Server {
  private final Path folder;
  private final int port;
  private @Nullable ChildProcess running;

  PostgresProgram(Path folder, int port) {
    this.folder = folder;
    this.port = port;
    try {
      Files.writeString(Files.createDirectories(folder).resolve("password"), Postgres.PASSWORD);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    try (ChildProcess init =
        run(
            "initdb",
            "--pgdata=data",
            "--username=" + Postgres.USER,
            "--pwfile=password",
            "--auth=scram-sha-256",
            "--encoding=UTF8",
            "--locale=C",
            "--no-sync")) {
      init.awaitSuccess();
    }
  }

  @Override
  public void start() {
    running =
        run(
            "postgres",
            "-D",
            "data",
            "--port=" + port,
            "--listen_addresses=127.0.0.1",
            "--unix_socket_directories=",
            "--fsync=off");
  }

  @Override
  public void stop() {
    try (ChildProcess server = requireNonNull(running, "It is not running.")) {
      // SIGTERM would wait for the clients to leave.
      server.signal("INT");
      server.awaitExit();
    }
    running = null;
  }

  @Override
  public void close() {
    if (running != null) {
      stop();
    }
  }

  private ChildProcess run(String... command) {
    List<String> all = new ArrayList<>();
    if (new UnixSystem().getUid() == 0) {
      // It refuses to run as root.
      all.addAll(List.of("unshare", "--user", "--map-user=1000", "--map-group=1000"));
    }
    all.addAll(List.of(command));
    return new ChildProcess(folder, Map.of(), all);
  }
}
