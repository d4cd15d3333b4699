package io.sinter.cli.command;

import io.sinter.cli.terminal.Terminal;
import io.sinter.engine.policy.RunType;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

/** {@code sinter manifests}. */
@Command(
    name = "manifests",
    description =
        "Merge a table's small manifests, clustered by partition. It only previews until given --force.",
    footer = {"%nExample:", "  sinter manifests --table sales.orders --force"})
public final class ManifestsCommand extends CleanupCommand {
  public ManifestsCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  RunType type() {
    return RunType.MANIFESTS;
  }

  @Override
  void settings(BiConsumer<String, @Nullable String> set) {
    // Its one key is a threshold, which a person's run waives.
  }
}
