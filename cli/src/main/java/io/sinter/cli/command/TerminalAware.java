package io.sinter.cli.command;

import io.sinter.cli.terminal.Terminal;
import io.sinter.cli.terminal.TextTable;
import java.util.Collection;
import picocli.CommandLine;
import picocli.CommandLine.IFactory;

/** A command, or a group of flags, to which picocli's factory gives the terminal. */
public abstract class TerminalAware {
  @SuppressWarnings("NullAway.Init") // The factory sets it before picocli uses the instance.
  Terminal terminal;

  final <T> TextTable<T> table(Collection<T> rows) {
    return terminal.table(rows);
  }

  public static IFactory factory(Terminal terminal) {
    return new IFactory() {
      @Override
      public <K> K create(Class<K> type) throws Exception {
        K created = CommandLine.defaultFactory().create(type);
        if (created instanceof TerminalAware aware) {
          aware.terminal = terminal;
        }
        return created;
      }
    };
  }
}
