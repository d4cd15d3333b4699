package io.sinter.cli.command;

import io.sinter.cli.client.AdminClient;
import io.sinter.cli.config.DataDirectory;
import io.sinter.cli.config.Setting;
import io.sinter.cli.config.SettingSources;
import io.sinter.cluster.catalog.TrustedCertificates;
import java.net.URI;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags of every command that talks to a server. */
final class ClientOptions extends TerminalAware {
  private static final String DEFAULT_URL = "http://127.0.0.1:8182";

  enum Format {
    TEXT,
    JSON
  }

  @Option(names = "--catalog", paramLabel = "NAME", description = "The name of the catalog to use.")
  @Nullable String catalog;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "text|json",
      description = "The output format. json prints the API's reply. Default: text")
  private Format format = Format.TEXT;

  @Option(
      names = "--url",
      paramLabel = "URL",
      description =
          "The server's admin port. Default: SINTER_URL, the server of the data directory, or "
              + DEFAULT_URL)
  private @Nullable String url;

  @Option(
      names = "--token",
      paramLabel = "TOKEN",
      description = "The bearer token. Default: SINTER_TOKEN, or a local server's admin token")
  private @Nullable String token;

  @Option(
      names = "--ca-file",
      paramLabel = "FILE",
      description =
          "The server's CA in PEM. Default: SINTER_CA_FILE, or a local server's certificate")
  private @Nullable String caFile;

  @Mixin DataOptions data;

  boolean json() {
    return format == Format.JSON;
  }

  /** Prints a reply as JSON, or has {@code text} print it for people. */
  <T> void print(T reply, Consumer<T> text) {
    if (json()) {
      terminal.printJson(reply);
    } else {
      text.accept(reply);
    }
  }

  /** Prints a reply after its warnings, which go to standard error. */
  <T> void print(T reply, List<String> warnings, Consumer<T> text) {
    warnings.forEach(terminal::printErr);
    print(reply, text);
  }

  AdminClient connect() {
    SettingSources sources = data.sources(null);
    DataDirectory folder = sources.dataFolder();
    Optional<String> named = given(url, "SINTER_URL");
    String chosen = named.or(folder::adminUrl).orElse(DEFAULT_URL);
    URI address = SettingSources.parse(chosen, "the server's URL", SettingSources::parseUrl);
    // A token that was not named for this call is never sent to another machine.
    boolean local =
        named.isEmpty()
            || Arrays.asList("127.0.0.1", "localhost", "[::1]").contains(address.getHost());
    Optional<String> bearer = given(token, "SINTER_TOKEN");
    Optional<Path> certificate = given(caFile, "SINTER_CA_FILE").map(Path::of);
    if (local) {
      bearer = bearer.or(() -> sources.find(Setting.ADMIN_TOKEN)).or(folder::token);
      certificate = certificate.or(folder::certificate);
    }
    boolean tls = "https".equalsIgnoreCase(address.getScheme());
    return new AdminClient(
        address,
        bearer.orElse(null),
        tls ? certificate.map(TrustedCertificates::read).orElse(null) : null);
  }

  private Optional<String> given(@Nullable String flag, String variable) {
    return Optional.ofNullable(flag != null ? flag : terminal.environment().get(variable))
        .map(String::strip)
        .filter(text -> !text.isEmpty());
  }
}
