package io.sinter.cli.command;

import io.sinter.cluster.api.JobPreview;
import io.sinter.cluster.store.SavedPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

/** A cleanup job that removes something, and whose preview gives a plan for its run to confirm. */
abstract class RemovalCommand extends CleanupCommand {
  /** Their values can hold secrets, so they are never printed. */
  private static final Set<String> SECRET = Set.of("--token", "--catalog-property", "--store");

  @Option(
      names = "--plan",
      paramLabel = "ID",
      description = "With --force, remove only what the preview with this plan id showed.")
  private @Nullable String plan;

  @Override
  final @Nullable String plan() {
    return plan == null ? null : plan.strip();
  }

  @Override
  final void showNextStep(JobPreview preview) {
    showNextStep(preview.plan());
  }

  final void showNextStep(@Nullable String shown) {
    terminal.print(previewNotice());
    if (shown == null) {
      return;
    }
    List<String> words = new ArrayList<>(List.of("sinter", type().toString()));
    List<String> secret = new ArrayList<>();
    for (OptionSpec option : spec.commandLine().getParseResult().matchedOptionsSet()) {
      String flag = option.longestName();
      if (SECRET.contains(flag)) {
        secret.add(flag);
      } else if (option.typeInfo().isBoolean()) {
        if (!flag.equals("--dry-run") && Boolean.TRUE.equals(option.getValue())) {
          words.add(flag);
        }
      } else {
        option.originalStringValues().forEach(value -> words.addAll(List.of(flag, quoted(value))));
      }
    }
    words.addAll(List.of("--plan", quoted(shown), "--force"));
    terminal.printf(
        "To remove no more than is shown here, confirm this plan within %d hours%s:",
        SavedPlan.LIFE.toHours(),
        secret.isEmpty() ? "" : ", with the same " + String.join(" and ", secret));
    terminal.print("  " + String.join(" ", words));
  }

  String previewNotice() {
    return ONLY_A_PREVIEW;
  }

  /** As a POSIX shell reads it. */
  private static String quoted(String value) {
    return value.matches("[\\w@%+=:,./-]+") ? value : "'" + value.replace("'", "'\\''") + "'";
  }
}
