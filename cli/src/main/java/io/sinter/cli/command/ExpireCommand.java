package io.sinter.cli.command;

import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "expire",
    description =
        "Expire a table's old snapshots, and delete the files that only they need."
            + PreviewedCommand.NEEDS_FORCE,
    footer = {
      "%nExamples:",
      "  sinter expire --table sales.orders --older-than 3d --retain-last 10",
      "  sinter expire --namespace sales --catalog-uri http://catalog:8181 --force"
    })
public final class ExpireCommand extends NamespaceRemovalCommand {
  @Option(
      names = "--older-than",
      paramLabel = "TIME",
      description = "Expire snapshots that are older than this. Default: the table's, or 7d")
  private @Nullable String olderThan;

  @Option(
      names = "--retain-last",
      paramLabel = "N",
      description =
          "Keep this many snapshots of each branch, however old. Default: the table's, or 1")
  private @Nullable String retainLast;

  @Option(
      names = "--delete-delay",
      paramLabel = "TIME",
      description = "How long files wait in the deletion queue. Default: the table's, or 1h")
  private @Nullable String deleteDelay;

  @Option(
      names = "--metadata-age",
      paramLabel = "TIME",
      description =
          "Keep unused schemas and partition specs that were current within this time. Default: the table's, or 1d")
  private @Nullable String metadataAge;

  @Override
  void settings(BiConsumer<String, @Nullable String> set) {
    set.accept("expire.older-than", olderThan);
    set.accept("expire.retain-last", retainLast);
    set.accept("expire.metadata-age", metadataAge);
    set.accept("delete-delay", deleteDelay);
  }
}
