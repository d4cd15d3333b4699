package io.sinter.cli.command;

import io.sinter.cli.terminal.CellFormat;
import io.sinter.cli.terminal.Terminal;
import io.sinter.engine.api.ErasureReport;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "erase",
    description =
        "Rewrite the files that hold deleted rows, and report what else still holds them."
            + PreviewedCommand.NEEDS_FORCE,
    footer = {
      "%nExamples:",
      "  sinter erase --table crm.people --force",
      "  sinter erase --table crm.people --within 0s --force"
    })
public final class EraseCommand extends RemovalCommand {
  @Option(
      names = "--within",
      paramLabel = "TIME",
      description =
          "Also expire the snapshots and delete the files that hold them. With 0s, leave running"
              + " queries no time to finish. Default: the table's erase.within, if it has one")
  private @Nullable String within;

  @Override
  void settings(BiConsumer<String, @Nullable String> set) {
    set.accept("erase.within", within);
  }

  /** Prints nothing for another job, which has no report. */
  static void showHolders(Terminal terminal, @Nullable ErasureReport report) {
    if (report == null || report.holders().isEmpty()) {
      return;
    }
    terminal.print("What may still hold deleted rows:");
    terminal
        .table(report.holders())
        .left("HOLDER", ErasureReport.Holder::label)
        .right("COUNT", ErasureReport.Holder::count)
        .right("SIZE", holder -> holder.bytes() == 0 ? null : CellFormat.size(holder.bytes()))
        .left("SINCE", holder -> CellFormat.time(holder.since()))
        .left("BLOCKED", holder -> holder.blocked() ? "yes" : "no")
        .left("DETAIL", ErasureReport.Holder::detail)
        .print();
    terminal.print("");
  }
}
