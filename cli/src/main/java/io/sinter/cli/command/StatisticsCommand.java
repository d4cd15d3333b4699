package io.sinter.cli.command;

import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code sinter statistics}. */
@Command(
    name = "statistics",
    description =
        "Compute a table's column and partition statistics, for query planners."
            + PreviewedCommand.NEEDS_FORCE,
    footer = {
      "%nExamples:",
      "  sinter statistics --table sales.orders --force",
      "  sinter statistics --table sales.orders --columns customer_id,region --force"
    })
public final class StatisticsCommand extends CleanupCommand {
  @Option(
      names = "--columns",
      paramLabel = "A,B",
      description = "The columns whose distinct values to estimate. Default: the table's, or all")
  private @Nullable String columns;

  @Override
  void settings(BiConsumer<String, @Nullable String> set) {
    set.accept("statistics.columns", columns);
  }
}
