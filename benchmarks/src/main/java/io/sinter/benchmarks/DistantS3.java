package io.sinter.benchmarks;

import io.sinter.testing.outside.S3FaultProxy;
import io.sinter.testing.outside.S3Server;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** MinIO, with 20 ms added to each request of Sinter and of Spark. */
final class DistantS3 implements AutoCloseable {
  final S3Server server;
  private final S3FaultProxy front;

  DistantS3(Path folder) {
    this.server = new S3Server(folder);
    this.front = new S3FaultProxy(server.uri());
    front.delay(Duration.ofMillis(20));
  }

  /** A task of Spark's waits for each request, so it may run as many as Sinter has requests. */
  static int sparkTasks() {
    return Math.max(16, 2 * Runtime.getRuntime().availableProcessors());
  }

  Map<String, String> properties() {
    return server.properties(front.uri());
  }

  /** The first lines of the requests since the last call. */
  List<String> drainRequests() {
    return front.drain().stream().map(seen -> seen.request().line()).toList();
  }

  @Override
  public void close() throws IOException {
    front.close();
    server.close();
  }
}
