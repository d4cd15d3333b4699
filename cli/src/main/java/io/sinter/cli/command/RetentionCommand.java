package io.sinter.cli.command;

import io.sinter.cli.terminal.Exit;
import io.sinter.cluster.api.JobPreview;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "retention",
    description =
        "Remove a table's old rows (expire removes snapshots)." + PreviewedCommand.NEEDS_FORCE,
    footer = {
      "%nExamples:",
      "  sinter retention --table sales.orders --column ordered_at --keep 90d",
      "  sinter retention --namespace sales"
    })
public final class RetentionCommand extends NamespaceRemovalCommand {
  @Option(
      names = "--column",
      paramLabel = "NAME",
      description = "The date, timestamp or epoch column that gives a row's age.")
  private @Nullable String column;

  @Option(
      names = "--keep",
      paramLabel = "DAYS",
      description = "Keep the rows of this many whole days before today, such as 90d.")
  private @Nullable String keep;

  @Option(
      names = "--epoch-unit",
      paramLabel = "UNIT",
      description = "The unit of a numeric column: seconds, millis, micros or nanos.")
  private @Nullable String epochUnit;

  @Option(
      names = "--time-zone",
      paramLabel = "ZONE",
      description = "The time zone in which days begin. Default: the table's, or UTC")
  private @Nullable String timeZone;

  @Option(names = "--allow-empty", description = "Continue even if every row is old or null.")
  private boolean allowEmpty;

  @Override
  void settings(BiConsumer<String, @Nullable String> set) {
    set.accept("retention.column", column);
    set.accept("retention.keep", keep);
    set.accept("retention.epoch-unit", epochUnit);
    set.accept("retention.allow-empty", allowEmpty ? "true" : null);
    set.accept("time-zone", timeZone);
  }

  @Override
  Exit act(Map<String, String> settings) {
    if (namespace != null && (table != null || force || plan() != null)) {
      throw new IllegalArgumentException(
          "--namespace only previews, and cannot be combined with --table, --plan or --force. Rows are removed one table at a time.");
    }
    return super.act(settings);
  }

  /** Most tables have no retention, and are refused. */
  @Override
  Exit exit(JobPreview.OfNamespace previews) {
    return Exit.OK;
  }

  @Override
  void showAll(JobPreview.OfNamespace previews) {
    showSettings(previews);
    table(previews.tables())
        .left("TABLE", NamespaceRemovalCommand::nameOf)
        .right("ROWS", row -> row.counts().get("rows"))
        .left("PREVIEW", JobPreview::summary)
        .print();
  }
}
