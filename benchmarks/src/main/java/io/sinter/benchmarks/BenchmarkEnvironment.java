package io.sinter.benchmarks;

import static java.util.Objects.requireNonNull;

import io.sinter.testing.DiskIO;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.outside.Spark;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.rest.RESTCatalog;
import org.jspecify.annotations.Nullable;

/** The reference catalog, the packaged server in front of it, and Spark beside both. */
final class BenchmarkEnvironment implements AutoCloseable {
  static final Namespace NAMESPACE = Namespace.of("bench");

  final Path folder;
  final double scale;
  final int rounds;
  final ReferenceCatalog upstream;

  /** It bypasses Sinter. */
  final RESTCatalog catalog;

  final SinterServer sinter;
  private final @Nullable DistantS3 s3;
  private @Nullable Spark spark;
  private @Nullable DuckDb duckDb;

  /** The folder is deleted at the end. */
  BenchmarkEnvironment(Path folder, double scale, int rounds, boolean onS3) {
    this.folder = folder;
    this.scale = scale;
    this.rounds = rounds;
    this.s3 = onS3 ? new DistantS3(folder) : null;
    this.upstream = s3 == null ? ReferenceCatalog.start(folder) : s3.server.catalog(folder);
    this.catalog =
        ReferenceCatalog.client(upstream.uri(), s3 == null ? Map.of() : s3.server.direct());
    catalog.createNamespace(NAMESPACE);
    this.sinter = new SinterServer(folder, upstream.uri(), s3 == null ? Map.of() : s3.properties());
  }

  boolean onS3() {
    return s3 != null;
  }

  DistantS3 s3() {
    return requireNonNull(s3);
  }

  DuckDb duckDb() {
    if (duckDb == null) {
      duckDb = new DuckDb(folder);
    }
    return duckDb;
  }

  /** It bypasses Sinter too, and starts at its first use. */
  Spark spark() {
    if (spark == null) {
      spark = newSpark(upstream.uri(), Map.of());
    }
    return spark;
  }

  /** With all cores, and plain files in place of Hadoop's slower local file system. */
  Spark newSpark(URI uri, Map<String, String> catalogSettings) {
    String prefix = "spark.sql.catalog." + Spark.CATALOG + ".";
    Map<String, String> settings = new HashMap<>();
    settings.put("spark.master", "local[*]");
    settings.put("spark.driver.memory", "4g");
    settings.put(prefix + "io-impl", DiskIO.class.getName());
    if (s3 != null) {
      settings.put("spark.master", "local[" + DistantS3.sparkTasks() + "]");
      settings.put(prefix + "io-impl", S3FileIO.class.getName());
      s3.properties().forEach((key, value) -> settings.put(prefix + key, value));
    }
    catalogSettings.forEach((key, value) -> settings.put(prefix + key, value));
    return Spark.start(folder, uri, settings);
  }

  @Override
  public void close() throws IOException {
    if (spark != null) {
      spark.close();
    }
    if (duckDb != null) {
      duckDb.close();
    }
    sinter.close();
    catalog.close();
    upstream.close();
    if (s3 != null) {
      s3.close();
    }
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }
}
