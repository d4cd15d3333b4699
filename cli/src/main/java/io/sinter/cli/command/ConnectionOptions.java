package io.sinter.cli.command;

import io.sinter.cli.config.Placeholders;
import io.sinter.cli.config.SettingSources;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say how Sinter reaches a catalog. */
final class ConnectionOptions extends TerminalAware {
  static final String URI = "uri";

  @Option(names = "--uri", paramLabel = "URL", description = "The catalog's URI, with its path.")
  private @Nullable String uri;

  // A list, because picocli would quote a pair that it cannot split, and that can be a secret.
  @Option(
      names = "--property",
      paramLabel = "KEY=VALUE",
      description =
          "A property for Sinter's own client. '$${NAME}' and '$${file:PATH}' keep a secret off the command line.")
  private List<String> properties = new ArrayList<>();

  boolean isEmpty() {
    return uri == null && properties.isEmpty();
  }

  /** The properties with their references resolved, and the URI among them. */
  Map<String, String> read() {
    Placeholders references = new Placeholders(terminal.environment(), Path.of(""));
    // PyIceberg's keys arrive in lower case, and a flag must still override the same header.
    Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String pair : properties) {
      String[] parts = pair.split("=", 2);
      if (parts.length < 2 || parts[0].isBlank()) {
        throw new IllegalArgumentException("Cannot read a --property. Write it as KEY=VALUE.");
      }
      all.put(
          parts[0].strip(),
          SettingSources.parse(parts[1], "--property " + parts[0], references::resolve));
    }
    if (uri != null) {
      all.put(URI, uri);
    }
    return all;
  }
}
