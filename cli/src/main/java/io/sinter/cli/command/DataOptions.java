package io.sinter.cli.command;

import io.sinter.cli.config.Setting;
import io.sinter.cli.config.SettingSources;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that locate a server's data directory and configuration file. */
final class DataOptions extends TerminalAware {
  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description = "The server's data directory. Default: data")
  private @Nullable String dataDir;

  @Option(names = "--config", paramLabel = "FILE", description = "The server's configuration file.")
  private @Nullable Path config;

  /** {@code store} is the value of the command's {@code --store}. */
  SettingSources sources(@Nullable String store) {
    Map<Setting, String> flags = new EnumMap<>(Setting.class);
    if (dataDir != null) {
      flags.put(Setting.DATA_DIR, dataDir);
    }
    if (store != null) {
      flags.put(Setting.STORE, store);
    }
    return new SettingSources(flags, terminal.environment(), config);
  }
}
