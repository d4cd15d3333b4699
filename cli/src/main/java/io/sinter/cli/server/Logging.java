package io.sinter.cli.server;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import org.slf4j.LoggerFactory;

/** The log of this process. */
public final class Logging {
  private Logging() {}

  /** For Sinter's own lines alone: at their finer levels, libraries write out credentials. */
  public static void setLevel(String level) {
    ((Logger) LoggerFactory.getLogger("io.sinter")).setLevel(Level.toLevel(level));
  }
}
