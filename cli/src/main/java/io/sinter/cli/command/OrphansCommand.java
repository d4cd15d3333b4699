package io.sinter.cli.command;

import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "orphans",
    description =
        "Delete old files in a table's locations that nothing references."
            + PreviewedCommand.NEEDS_FORCE,
    footer = {
      "%nExamples:",
      "  sinter orphans --table sales.orders --older-than 7d",
      "  sinter orphans --namespace sales --catalog-uri http://catalog:8181 --force"
    })
public final class OrphansCommand extends NamespaceRemovalCommand {
  @Option(
      names = "--older-than",
      paramLabel = "TIME",
      description =
          "Delete only files older than this, which must be longer than any write takes. Default: the table's, or 3d")
  private @Nullable String olderThan;

  @Option(
      names = "--max-share",
      paramLabel = "PERCENT",
      description = "Refuse to delete more of the table than this. Default: the table's, or 50%%")
  private @Nullable String maxShare;

  @Option(
      names = "--delete-delay",
      paramLabel = "TIME",
      description = "How long files wait in the deletion queue. Default: the table's, or 1h")
  private @Nullable String deleteDelay;

  @Override
  void settings(BiConsumer<String, @Nullable String> set) {
    set.accept("orphans.older-than", olderThan);
    set.accept("orphans.max-share", maxShare);
    set.accept("delete-delay", deleteDelay);
  }
}
