package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.cli.terminal.Exit;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import io.sinter.testing.outside.ChildProcess;
import io.sinter.testing.outside.PackagedSinter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive, unpacked far from the sources. */
class DistributionIT {
  private static PackagedSinter sinter;

  @TempDir Path folder;

  @BeforeAll
  static void unpack(@TempDir Path home) {
    sinter = PackagedSinter.unpack(home.resolve("with a space"));
  }

  @Test
  void readmeQuickStartWorksAndClientCommandsLoadNoServerCode() throws IOException {
    List<String> commands =
        Files.readAllLines(Path.of("../README.md")).stream()
            .filter(line -> line.matches("bin/sinter (tables|compact|trigger) .*"))
            .map(line -> line.replaceAll("^bin/sinter | *#.*", ""))
            .toList();
    assertThat(commands).hasSizeGreaterThan(2);
    Path classes = folder.resolve("classes.log");

    try (PackagedSinter.Serving server = sinter.serve(folder, Map.of("SINTER_ADMIN_TOKEN", ""));
        RESTCatalog client = ReferenceCatalog.client(server.catalogUri(), Map.of())) {
      Table orders = SmallFileTables.create(client, TableIdentifier.of("sales", "orders"), 3);
      for (String command : commands) {
        try (ChildProcess program =
            sinter.start(
                folder,
                Map.of("SINTER_JAVA_OPTS", "-Xlog:class+load:file=" + classes),
                command.split(" "))) {
          assertThat(program.awaitSuccess()).contains("sales.orders");
        }
        assertThat(Files.readAllLines(classes))
            .anyMatch(line -> line.contains(" io.sinter.cli.client.AdminClient "))
            .noneMatch(
                line ->
                    line.matches(
                        ".* (com.hazelcast|io.vertx|org.apache.iceberg|ch.qos.logback)\\..*"));
      }
      assertThat(TableFiles.data(orders)).hasSize(1);

      server.process().stop();
      assertThat(server.process().err()).doesNotContain("WARN", "ERROR", "Exception");
    }
  }

  @Test
  void busyPortGivesOneLineAndNothingElse() throws IOException {
    try (ServerSocket busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        ChildProcess serve =
            sinter.start(
                folder,
                Map.of(),
                "serve",
                "--port",
                "0",
                "--admin-port",
                "" + busy.getLocalPort())) {
      new CommandResult(serve.awaitExit(), serve.out(), serve.err())
          .refused(Exit.FAILED, "admin port");
    }
  }

  @Test
  void nativeLibrariesNeedNoTemporaryFolderAndOutlastNoKill() throws IOException {
    Path temporary = folder.resolve("tmp");
    for (int start = 0; start < 2; start++) {
      Map<String, String> options =
          Map.of("SINTER_JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Djava.io.tmpdir=" + temporary);
      try (PackagedSinter.Serving server = sinter.serve(folder, options)) {
        assertThat(Files.readString(Path.of("/proc/" + server.process().pid() + "/maps")))
            .contains("libzstd-jni", "libsnappyjava", "libsqlitejdbc");
      }
      assertThat(Files.createDirectories(temporary)).isEmptyDirectory();
      assertThat(folder.resolve("data")).isDirectoryNotContaining("glob:**/sinter-native*");
    }
  }

  @Test
  void demoClearsUpWhenItIsStopped() {
    try (ChildProcess demo =
        sinter.start(folder, Map.of(), "demo", "--port", "0", "--admin-port", "0")) {
      Path data =
          Path.of(demo.awaitOutput(Pattern.compile("--data-dir (\\S+)(?s:.*) \\d+s ")).group(1));
      assertThat(data).exists();

      demo.stop();

      assertThat(data).doesNotExist();
      assertThat(demo.err()).isEmpty();
    }
  }
}
