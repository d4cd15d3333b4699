package io.sinter.benchmarks;

import static org.awaitility.Awaitility.await;

import io.sinter.testing.outside.ChildProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** nginx as a plain reverse proxy that keeps its connections, logs nothing and spills nothing. */
final class Nginx implements AutoCloseable {
  private static final String CONFIGURATION =
      """
      daemon off;
      # It counts only for root, whose workers would otherwise need a group named nobody.
      user root;
      worker_processes auto;
      pid nginx.pid;
      events {}
      http {
        access_log off;
        keepalive_requests 1000000;
        client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
        upstream catalog { server %s; keepalive 64; keepalive_requests 1000000; }
        server {
          listen %s;
          location / {
            proxy_pass http://catalog;
            proxy_http_version 1.1;
            proxy_set_header Connection "";
            proxy_buffers 16 64k;
            proxy_max_temp_file_size 0;
          }
        }
      }
      """;

  final URI uri;
  private final ChildProcess program;

  Nginx(Path folder, URI upstream) throws IOException {
    InetAddress loopback = InetAddress.getByName(upstream.getHost());
    try (ServerSocket free = new ServerSocket(0, 1, loopback)) {
      this.uri = URI.create("http://" + upstream.getHost() + ":" + free.getLocalPort());
    }
    Path home = Files.createDirectories(folder.resolve("nginx"));
    Path file =
        Files.writeString(
            home.resolve("nginx.conf"),
            CONFIGURATION.formatted(upstream.getAuthority(), uri.getAuthority()));
    this.program =
        new ChildProcess(
            home,
            Map.of(),
            List.of("nginx", "-e", "stderr", "-p", home.toString(), "-c", file.toString()));
    await().ignoreExceptions().untilAsserted(() -> new Socket(loopback, uri.getPort()).close());
  }

  @Override
  public void close() {
    // Its workers would outlive a kill.
    program.stop();
    program.close();
  }
}
