package io.sinter.cli.command;

import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "repair",
    description =
        "Correct wrong sizes and row counts in manifests, and give up lost files."
            + PreviewedCommand.NEEDS_FORCE,
    footer = {
      "%nNothing is given up without --plan.",
      "%nExamples:",
      "  sinter repair --table sales.orders",
      "  sinter repair --table sales.orders --deep --drop-damaged"
    })
public final class RepairCommand extends RemovalCommand {
  @Option(names = "--deep", description = "Read every page, and not just each file's footer.")
  private boolean deep;

  @Option(
      names = "--only",
      paramLabel = "PREFIX",
      description = "Check only the files whose location starts with this.")
  private @Nullable String only;

  @Option(
      names = "--drop-damaged",
      description = "Also give up damaged and overwritten files, and lost manifests.")
  private boolean dropDamaged;

  @Option(
      names = "--undelete",
      description = "Also give up lost delete files, whose deleted rows then come back.")
  private boolean undelete;

  @Option(
      names = "--allow-all-missing",
      description = "Continue even if none of the table's files in a directory is found.")
  private boolean allowAllMissing;

  @Override
  String previewNotice() {
    return "This is a preview, and nothing was changed. --force alone makes only the corrections.";
  }

  @Override
  void settings(BiConsumer<String, @Nullable String> set) {
    set.accept("repair.deep", deep ? "true" : null);
    set.accept("repair.only", only);
    set.accept("repair.drop-damaged", dropDamaged ? "true" : null);
    set.accept("repair.undelete", undelete ? "true" : null);
    set.accept("repair.allow-all-missing", allowAllMissing ? "true" : null);
  }
}
