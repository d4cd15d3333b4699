package io.sinter.cli.command;

import static io.sinter.engine.internal.policy.Units.plural;
import static java.util.stream.Collectors.joining;

import io.sinter.cli.config.Configuration;
import io.sinter.cli.config.Setting;
import io.sinter.cli.config.SettingSources;
import io.sinter.cli.server.Logging;
import io.sinter.cli.server.Server;
import io.sinter.cluster.api.CatalogInfo;
import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.member.NodeRole;
import io.sinter.cluster.registry.CatalogRegistry;
import java.nio.file.Path;
import java.time.Clock;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "serve",
    description = "Run the proxy, and maintain the tables behind it.",
    footer = {
      "%nEach flag is also a key of the configuration file and a variable, such as SINTER_ADMIN_PORT.",
      "Tokens come from SINTER_ADMIN_TOKEN and SINTER_READ_TOKEN. Examples:",
      "  sinter serve",
      "  sinter serve --upstream http://catalog:8181 --policy enabled=true",
      "  sinter serve --config sinter.yaml --cluster-port 5701 --join node-1:5701,node-2:5701"
    })
public final class ServeCommand extends TerminalAware implements Callable<Integer> {
  private final Map<Setting, OptionSpec> settings = new EnumMap<>(Setting.class);

  @Option(names = "--config", paramLabel = "FILE", description = "Read settings from this file.")
  private @Nullable Path config;

  @Option(names = "--policy", paramLabel = "KEY=VALUE", description = "A default policy key.")
  private Map<String, String> policy = new HashMap<>();

  @Option(
      names = "--catalog-property",
      paramLabel = "KEY=VALUE",
      description = "A property for Sinter's own client of the upstream, such as warehouse=NAME.")
  private Map<String, String> properties = new HashMap<>();

  /** Gives each setting its flag. */
  @Spec
  void addFlags(CommandSpec command) {
    for (Setting setting : Setting.values()) {
      if (!setting.isSecret()) {
        OptionSpec option =
            OptionSpec.builder(setting.flag())
                .type(String.class)
                .paramLabel(setting.label())
                .description(setting.help())
                .build();
        command.addOption(option);
        settings.put(setting, option);
      }
    }
  }

  @Override
  public Integer call() {
    Map<Setting, String> flags = new EnumMap<>(Setting.class);
    settings.forEach(
        (setting, option) -> {
          if (!option.originalStringValues().isEmpty()) {
            flags.put(setting, option.getValue());
          }
        });
    Configuration configuration =
        Configuration.read(
            new SettingSources(flags, terminal.environment(), config), policy, properties);
    Logging.setLevel(configuration.logLevel());
    try (Server server = Server.start(configuration, Clock.systemUTC())) {
      Runtime.getRuntime().addShutdownHook(new Thread(server::close, "sinter-shutdown"));
      announce(configuration, server);
      throw new IllegalStateException(server.awaitClusterMismatch());
    }
  }

  private void announce(Configuration configuration, Server server) {
    for (CatalogRegistry.Entry entry :
        server.servesEngines() ? server.catalogs().entries() : List.<CatalogRegistry.Entry>of()) {
      CatalogSettings catalog = entry.settings();
      String path = CatalogInfo.pathOf(catalog.name()).replaceFirst("/$", "");
      String behind =
          server.isEmbedded() && !entry.added()
              ? "embedded, in " + configuration.folder().path()
              : "in front of " + catalog.uri();
      terminal.print("Catalog  " + server.catalogUri() + path + " (" + behind + ")");
    }
    String tokenFile = " (token in " + configuration.folder().tokenFile() + ")";
    terminal.print(
        "Admin    "
            + server.adminUri()
            + (configuration.adminToken().isPresent() ? "" : tokenFile));
    if (configuration.membership().joining().isOpen()) {
      List<Cluster.Peer> peers = server.members();
      for (Cluster.Peer own : peers.stream().filter(Cluster.Peer::local).toList()) {
        String roles = own.roles().stream().map(NodeRole::toString).collect(joining(" and "));
        terminal.printf(
            "Cluster  %s (%s; %s)", own.address(), roles, plural(peers.size(), "member"));
      }
    }
    terminal.print("Sinter is ready.");
  }
}
