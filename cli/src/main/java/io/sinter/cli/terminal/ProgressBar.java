package io.sinter.cli.terminal;

/** A bar on standard error. It is redrawn in place on a screen, and printed rarely to a file. */
public final class ProgressBar implements AutoCloseable {
  private static final int WIDTH = 20;

  private final Terminal terminal;
  private int filledBefore = -1;
  private boolean drawn;

  public ProgressBar(Terminal terminal) {
    this.terminal = terminal;
  }

  /** {@code share} is from 0 to 1. The label is Sinter's own words, with no name in them. */
  public void show(double share, String label) {
    int filled = (int) (Math.min(1, share) * WIDTH);
    String line = "  [" + "#".repeat(filled) + "-".repeat(WIDTH - filled) + "] " + label;
    if (terminal.errIsScreen()) {
      erase();
      terminal.err().append(Terminal.sanitize(line)).flush();
      drawn = true;
    } else if (filled != filledBefore) {
      terminal.printErr(line);
    }
    filledBefore = filled;
  }

  /** Writes a line above the bar. */
  public void printAbove(String line) {
    erase();
    terminal.printErr(line);
  }

  @Override
  public void close() {
    erase();
  }

  private void erase() {
    if (drawn) {
      terminal.err().append("\r\u001b[K").flush();
      drawn = false;
    }
  }
}
