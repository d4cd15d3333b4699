package io.sinter.cli.command;

import static io.sinter.engine.internal.policy.Units.plural;

import io.sinter.cli.config.Configuration;
import io.sinter.cli.config.DataDirectory;
import io.sinter.cli.config.SettingSources;
import io.sinter.cli.server.StoreBinding;
import io.sinter.cluster.store.SqliteStoreFile;
import io.sinter.cluster.store.Store;
import io.sinter.cluster.store.StoreCopy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sinter store}, whose subcommands work on the databases with no server. */
@Command(
    name = "store",
    description = "Move the state store to PostgreSQL, or start over with another store.",
    synopsisSubcommandLabel = "(copy | accept)",
    footer = {"%nExample:", "  sinter store copy --to 'jdbc:postgresql://db/sinter?user=sinter'"})
public final class StoreCommand extends TerminalAware {
  @Command(
      name = "copy",
      description = "Copy all of an SQLite store into an empty PostgreSQL database.",
      footer = {
        "%nStop all nodes first. The password comes from SINTER_STORE_PASSWORD. Example:",
        "  sinter store copy --to 'jdbc:postgresql://db/sinter?user=sinter'"
      })
  void copy(
      @Mixin DataOptions options,
      @Option(
              names = "--to",
              required = true,
              paramLabel = "JDBC_URL",
              description = "The PostgreSQL database.")
          String to,
      @Option(
              names = "--from",
              paramLabel = "FILE",
              description = "The SQLite file. Default: sinter.db in the data directory")
          @Nullable Path from) {
    SettingSources sources = options.sources(null);
    DataDirectory folder = sources.dataFolder();
    Path file = from == null ? Store.fileIn(folder.path()) : from.toAbsolutePath();
    if (!Files.isRegularFile(file)) {
      throw new IllegalArgumentException(
          "There is no store at %s. Name its directory with --data-dir, or its file with --from."
              .formatted(file));
    }
    String password = Configuration.storePassword(sources).orElse(null);
    Map<String, Long> rows = StoreCopy.run(new SqliteStoreFile(file), to.strip(), password);
    table(rows.keySet()).left("TABLE", table -> table).right("ROWS", rows::get).print();
    terminal.printf(
        "Copied and compared %s. Set store to the new URL on every node, and in every standalone command.",
        plural(rows.values().stream().mapToLong(Long::longValue).sum(), "row"));
    if (folder.existingSecretKey().isPresent()) {
      terminal.printf(
          "Added catalogs stay encrypted with the key in %s. In a cluster, give its text to all nodes as SINTER_SECRET_KEY.",
          folder.secretKeyFile());
    }
  }

  @Command(
      name = "accept",
      description =
          "Let a data directory start over with another store, without the pauses, commit records and added catalogs of its last one.",
      footer = {
        "%nExample:",
        "  sinter store accept --store 'jdbc:postgresql://db/sinter?user=sinter'"
      })
  void accept(
      @Mixin DataOptions options,
      @Option(
              names = "--store",
              paramLabel = "JDBC_URL",
              description =
                  "The store to use. Default: the configured one, or the data directory's")
          @Nullable String store) {
    SettingSources sources = options.sources(store);
    String accepted = StoreBinding.of(sources).accept(Clock.systemUTC());
    terminal.printf(
        "The data directory %s is now bound to %s. Only the pauses in that store apply.",
        sources.dataFolder().path(), accepted);
  }
}
