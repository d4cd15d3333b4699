package io.sinter.testing.outside;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Starts the programs of {@code testing/drivers}, which compile against an engine. */
final class Drivers {
  private Drivers() {}

  static ChildProcess start(Path folder, Peer peer, String driver, List<String> arguments) {
    Path classes =
        Path.of(ChildProcess.property("sinter.test.peers"))
            .resolveSibling("drivers/target/classes");
    List<String> command = new ArrayList<>(List.of(peer.java(), "-Xmx1500m"));
    command.addAll(List.of(ChildProcess.SHORT_LIVED.split(" ")));
    Stream.of("java.lang", "java.nio", "java.util")
        .forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
    command.add("-Djava.io.tmpdir=" + folder);
    command.addAll(List.of("-cp", peer.classpathWith(Shell.class) + File.pathSeparator + classes));
    command.add("io.sinter.testing.drivers." + driver);
    command.addAll(arguments);
    return new ChildProcess(folder, Map.of(), command);
  }
}
