package io.sinter.cli.command;

import io.sinter.cli.client.AdminClient;
import io.sinter.cli.config.DataFolder;
import io.sinter.cli.config.Setting;
import io.sinter.cli.config.Sources;
import io.sinter.cli.terminal.Exit;
import io.sinter.cli.terminal.Failure;
import io.sinter.cli.terminal.Terminal;
import io.sinter.cluster.catalog.Trust;
import java.net.URI;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of every command that talks to a server. */
final class ClientOptions {
  private static final String DEFAULT_URL = "http://127.0.0.1:8182";

  enum Format {
    TEXT,
    JSON
  }

  @Option(names = "--catalog", paramLabel = "NAME", description = "One of the server's catalogs.")
  @Nullable String catalog;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "text|json",
      description = "json prints the API's document.")
  private Format format = Format.TEXT;

  @Option(
      names = "--url",
      paramLabel = "URL",
      description =
          "The server's admin port. Default: SINTER_URL, the data folder's server, or "
              + DEFAULT_URL)
  private @Nullable String url;

  @Option(
      names = "--token",
      paramLabel = "TOKEN",
      description = "Default: SINTER_TOKEN, or a local server's admin token.")
  private @Nullable String token;

  @Option(
      names = "--ca-file",
      paramLabel = "FILE",
      description =
          "The server's CA, in PEM. Default: SINTER_CA_FILE, or a local server's certificate.")
  private @Nullable String caFile;

  @Option(names = "--data-dir", paramLabel = "DIR", description = "The data folder. Default: data")
  private @Nullable String dataDir;

  @Option(names = "--config", paramLabel = "FILE", description = "The server's configuration.")
  private @Nullable Path config;

  boolean json() {
    return format == Format.JSON;
  }

  Sources sources(Terminal terminal, Map<Setting, String> more) {
    Map<Setting, String> flags = new HashMap<>(more);
    if (dataDir != null) {
      flags.put(Setting.DATA_DIR, dataDir);
    }
    return new Sources(flags, terminal.environment(), config);
  }

  AdminClient connect(Terminal terminal) {
    Sources sources = sources(terminal, Map.of());
    DataFolder folder = sources.dataFolder();
    Optional<String> named = given(url, terminal, "SINTER_URL");
    URI address = url(named.or(folder::adminUrl).orElse(DEFAULT_URL), "the server's URL");
    // A token that was not named for this call is never sent to another machine.
    boolean local =
        named.isEmpty()
            || Arrays.asList("127.0.0.1", "localhost", "[::1]").contains(address.getHost());
    return new AdminClient(
        address,
        given(token, terminal, "SINTER_TOKEN")
            .or(
                () ->
                    local
                        ? sources.find(Setting.ADMIN_TOKEN, text -> text).or(folder::token)
                        : Optional.empty())
            .orElse(null),
        given(caFile, terminal, "SINTER_CA_FILE")
            .map(Path::of)
            .or(() -> local ? folder.certificate() : Optional.empty())
            .filter(file -> "https".equalsIgnoreCase(address.getScheme()))
            .map(Trust::read)
            .orElse(null));
  }

  static URI url(String text, String what) {
    try {
      return Sources.url(text);
    } catch (IllegalArgumentException e) {
      throw new Failure(Exit.BAD_INPUT, "Cannot read " + what + ": " + e.getMessage());
    }
  }

  private static Optional<String> given(@Nullable String flag, Terminal terminal, String variable) {
    return Optional.ofNullable(flag != null ? flag : terminal.environment().get(variable))
        .map(String::strip)
        .filter(text -> !text.isEmpty());
  }
}
