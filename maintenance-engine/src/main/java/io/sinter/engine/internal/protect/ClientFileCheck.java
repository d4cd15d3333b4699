package io.sinter.engine.internal.protect;

import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.reachable.TableFolders;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.LocationUtil;

/**
 * Checks the files that a client references, before Sinter reads them with its own credentials. One
 * instance serves one commit or one batch, from any number of threads.
 */
final class ClientFileCheck {
  static final long MAX_BYTES = 256L << 20;
  static final int MAX_ENTRIES = 500_000;

  /** Local files are spelt in three ways, and S3 has three schemes. */
  private static final Pattern LOCAL = Pattern.compile("^file:/+");

  private static final Pattern S3 = Pattern.compile("^s3[an]://");

  private final FileIO io;
  private final List<String> roots;
  private final int maxEntries;
  private final Set<String> admitted = ConcurrentHashMap.newKeySet();
  private final AtomicLong bytes = new AtomicLong();
  private final AtomicInteger entries = new AtomicInteger();

  /** {@code table} is as the catalog has it: a commit cannot widen its own bounds. */
  ClientFileCheck(FrozenTable table) {
    this(table, MAX_ENTRIES);
  }

  ClientFileCheck(FrozenTable table, int maxEntries) {
    this.maxEntries = maxEntries;
    this.io = table.io();
    this.roots =
        Stream.concat(
                Stream.of(table.location()),
                TableFolders.PATH_PROPERTIES.stream()
                    .map(table.properties()::get)
                    .filter(Objects::nonNull))
            .map(root -> LocationUtil.stripTrailingSlash(canonical(root)) + "/")
            .toList();
  }

  void check(String location) {
    String path = canonical(location);
    if (roots.stream().noneMatch(path::startsWith) || path.contains("/../")) {
      throw new IllegalArgumentException("it references a file outside the table's locations");
    }
    if (admitted.add(location)) {
      bytes.addAndGet(io.newInputFile(location).getLength());
    }
    if (bytes.get() > MAX_BYTES) {
      throw new IllegalArgumentException(
          "its manifests and position deletes take more than " + Units.formatSize(MAX_BYTES));
    }
  }

  void checkManifestList(Snapshot snapshot) {
    if (snapshot.manifestListLocation() == null) {
      throw new IllegalArgumentException("its snapshot has no manifest list");
    }
    check(snapshot.manifestListLocation());
  }

  /** Compressed entries take hardly any bytes, so they are counted too. */
  void countEntry() {
    if (entries.incrementAndGet() > maxEntries) {
      throw new IllegalArgumentException(
          "its manifests add, keep or remove more than " + maxEntries + " files");
    }
  }

  private static String canonical(String location) {
    return S3.matcher(LOCAL.matcher(location).replaceFirst("/")).replaceFirst("s3://");
  }
}
