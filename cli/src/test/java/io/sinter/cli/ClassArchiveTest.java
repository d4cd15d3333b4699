package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.outside.ChildProcess;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The launcher's class archive, with a small program in the place of Sinter's jar. */
@Tag("slow")
class ClassArchiveTest {
  @TempDir Path folder;

  private final Map<String, String> environment = new HashMap<>();
  private Path home;
  private Path cache;

  /** Public, since the launcher runs it. */
  public static final class Program {
    public static void main(String[] args) {
      System.out.println("Done.");
    }
  }

  @BeforeEach
  void install() throws IOException {
    home = Files.createDirectories(folder.resolve("home/bin")).getParent();
    Files.createFile(Files.createDirectory(home.resolve("lib")).resolve("library.jar"));
    for (String script : List.of("bin/sinter", "bin/class-archive.bash")) {
      Files.copy(Path.of("..", script), home.resolve(script));
    }
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, Program.class.getName());
    String entry = Program.class.getName().replace('.', '/') + ".class";
    try (OutputStream file = Files.newOutputStream(home.resolve("sinter.jar"));
        JarOutputStream jar = new JarOutputStream(file, manifest);
        var bytes = Program.class.getResourceAsStream("/" + entry)) {
      jar.putNextEntry(new JarEntry(entry));
      bytes.transferTo(jar);
    }
    cache = folder.resolve("the cache");
    environment.put("SINTER_CACHE_DIR", cache.toString());
    environment.put("JAVA_HOME", System.getProperty("java.home"));
  }

  @Test
  void laterCommandsUseTheArchiveOnlyWhileItFitsAndIsSafe() throws IOException {
    assertThat(runsFromArchive()).isFalse();
    Path list = files("loaded").get(0);
    // What a command leaves that was killed in mid-line, and one that was killed in its dump.
    Files.writeString(list, Files.readString(list) + "@lambda-proxy java/lang/Obj");
    Files.writeString(Path.of(list.toString().replace(".loaded", ".jsa")), "half");

    try (ChildProcess one = start("first.log");
        ChildProcess other = start("second.log")) {
      assertThat(List.of(one.awaitSuccess(), other.awaitSuccess())).containsOnly("Done.\n");
    }

    assertThat(runsFromArchive()).isTrue();
    Path archive = list.resolveSibling("classes.jsa");
    assertThat(files("jsa")).containsExactly(archive);
    FileTime written = Files.getLastModifiedTime(archive);

    for (Path path : List.of(archive.getParent(), cache)) {
      for (String open : List.of("rwxrwxr-x", "rwxr-xrwx")) {
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(open));
        assertThat(runsFromArchive()).as("%s is %s", path, open).isFalse();
      }
      Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("r-xr-xr-x"));
      assertThat(runsFromArchive()).as("%s is read-only", path).isTrue();
      Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwx------"));
    }

    environment.put("SINTER_JAVA_OPTS", "-XX:-UseCompressedOops");
    assertThat(runsFromArchive()).isFalse();
    environment.remove("SINTER_JAVA_OPTS");
    assertThat(runsFromArchive()).isTrue();
    assertThat(Files.getLastModifiedTime(archive)).isEqualTo(written);

    Files.writeString(home.resolve("lib/library.jar"), "another release");
    assertThat(runsFromArchive()).isFalse();
  }

  @Test
  void commandRunsWhereNoArchiveCanBeKept() throws IOException {
    Files.createFile(cache);
    assertThat(runsFromArchive()).isFalse();

    environment.put("SINTER_CACHE_DIR", "");
    assertThat(runsFromArchive()).isFalse();
    try (ChildProcess refused = start("refused.log", "archive-classes")) {
      assertThat(refused.awaitExit()).isEqualTo(1);
      assertThat(refused.err()).contains("SINTER_CACHE_DIR");
    }
  }

  private boolean runsFromArchive() throws IOException {
    try (ChildProcess command = start("classes.log")) {
      assertThat(command.awaitSuccess()).isEqualTo("Done.\n");
      assertThat(command.err()).isEmpty();
    }
    return Files.readString(folder.resolve("classes.log"))
        .contains(Program.class.getName() + " source: shared objects file");
  }

  private ChildProcess start(String log, String... first) {
    Map<String, String> all = new HashMap<>(environment);
    all.merge("SINTER_JAVA_OPTS", "-Xmx64m -Xlog:class+load:file=" + log, (a, b) -> a + " " + b);
    List<String> command = new ArrayList<>(List.of("bash", home.resolve("bin/sinter").toString()));
    command.addAll(List.of(first));
    command.addAll(List.of("compact", "--catalog-uri", "unused"));
    return new ChildProcess(folder, all, command);
  }

  private List<Path> files(String extension) throws IOException {
    try (Stream<Path> all = Files.walk(cache)) {
      return all.filter(path -> path.toString().endsWith("." + extension)).toList();
    }
  }
}
