package io.sinter.cli.terminal;

/** Ends a command with one line and an exit code. */
public final class CommandException extends RuntimeException {
  private final Exit exit;

  public CommandException(Exit exit, String message) {
    super(message, null, false, false);
    this.exit = exit;
  }

  public Exit exit() {
    return exit;
  }
}
