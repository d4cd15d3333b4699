package io.sinter.testing.outside;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The distribution, unpacked into a folder, and run as its users run it. */
public final class PackagedSinter {
  /** The admin token of every server that this starts. */
  public static final String TOKEN = "test-admin-token";

  private static final Pattern READY =
      Pattern.compile("(?:Catalog +(http://[^/\\s]+)(?s:.*))?Admin +(\\S+)(?s:.*)Sinter is ready");

  /** A server that is ready. Closing it kills it. A mere worker's catalog URI is empty. */
  public record Serving(ChildProcess process, URI catalogUri, URI adminUri)
      implements AutoCloseable {
    @Override
    public void close() {
      process.close();
    }
  }

  private final Path launcher;
  private final List<String> wrapper;
  private final String javaOptions;
  private final String cache;

  private PackagedSinter(Path launcher, List<String> wrapper, String javaOptions, String cache) {
    this.cache = cache;
    this.launcher = launcher;
    this.wrapper = wrapper;
    this.javaOptions = javaOptions;
  }

  /**
   * The archive is the one that the system property {@code sinter.test.archive} names. The copy has
   * no class archive, unless a command is given {@code SINTER_CACHE_DIR}.
   */
  public static PackagedSinter unpack(Path folder) {
    try (ChildProcess tar =
        new ChildProcess(folder, Map.of(), List.of("tar", "-xzf", archive().toString()))) {
      tar.awaitSuccess();
    }
    return in(folder, "", "");
  }

  /**
   * One copy for all tests of a build, which none may change. It starts in a quarter of the CPU
   * time, since it has no optimising compiler and takes its classes from a CDS archive.
   */
  public static synchronized PackagedSinter shared() {
    Path folder = archive().resolveSibling("unpacked");
    Path ready = folder.resolve("ready");
    PackagedSinter sinter =
        in(folder, ChildProcess.SHORT_LIVED, folder.resolve("cache").toString());
    try (FileChannel forks =
            FileChannel.open(folder.resolveSibling("unpacked.lock"), CREATE, WRITE);
        FileLock turn = forks.lock()) {
      if (ready.toFile().lastModified() < archive().toFile().lastModified()) {
        unpack(folder);
        String[] command = "archive-classes demo --duration 1s --port 0 --admin-port 0".split(" ");
        try (ChildProcess archiving = sinter.start(folder, Map.of(), command)) {
          // It fails where others can write to the build's folder, and tests are only slower then.
          archiving.awaitExit();
        }
        Files.writeString(ready, "");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return sinter;
  }

  private static PackagedSinter in(Path folder, String javaOptions, String cache) {
    String name = archive().getFileName().toString().replace(".tar.gz", "");
    return new PackagedSinter(
        folder.resolve(name).resolve("bin/sinter"), List.of(), javaOptions, cache);
  }

  private static Path archive() {
    return Path.of(ChildProcess.property("sinter.test.archive")).toAbsolutePath();
  }

  /** The same, started by a command that turns into it, such as {@code taskset}. */
  public PackagedSinter under(String... command) {
    return new PackagedSinter(launcher, List.of(command), javaOptions, cache);
  }

  /** The folder that holds {@code bin}. */
  public Path home() {
    return launcher.resolveSibling("..").normalize();
  }

  /** Starts any command, in this working directory. */
  public ChildProcess start(Path folder, Map<String, String> environment, String... args) {
    Map<String, String> all = new HashMap<>(environment);
    all.putIfAbsent("JAVA_HOME", System.getProperty("java.home"));

    all.putIfAbsent("SINTER_CACHE_DIR", cache);
    all.merge("SINTER_JAVA_OPTS", javaOptions, (given, own) -> own + " " + given);
    return new ChildProcess(
        folder,
        all,
        Stream.of(wrapper, List.of(launcher.toString()), List.of(args))
            .flatMap(List::stream)
            .toList());
  }

  /**
   * Starts {@code serve} and waits until it is ready. Unless flags say otherwise its ports are free
   * ones, and its data folder is {@code data} in {@code folder}.
   */
  public Serving serve(Path folder, String... flags) {
    return serve(folder, Map.of(), flags);
  }

  public Serving serve(Path folder, Map<String, String> environment, String... flags) {
    Map<String, String> all =
        new HashMap<>(
            Map.of("SINTER_PORT", "0", "SINTER_ADMIN_PORT", "0", "SINTER_ADMIN_TOKEN", TOKEN));
    all.putAll(environment);
    ChildProcess process =
        start(
            folder,
            all,
            Stream.concat(Stream.of("serve"), Stream.of(flags)).toArray(String[]::new));
    MatchResult ready = process.awaitOutput(READY);
    return new Serving(
        process, URI.create(requireNonNullElse(ready.group(1), "")), URI.create(ready.group(2)));
  }
}
