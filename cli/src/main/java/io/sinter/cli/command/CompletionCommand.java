package io.sinter.cli.command;

import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "completion",
    description = "Print a script that completes commands and flags in Bash and Zsh.",
    footer = {"%nExample:", "  source <(sinter completion)"})
public final class CompletionCommand extends TerminalAware implements Runnable {
  @Spec private CommandSpec spec;

  @Override
  public void run() {
    CommandSpec root = spec.root();
    terminal.out().append(AutoComplete.bash(root.name(), root.commandLine())).flush();
  }
}
