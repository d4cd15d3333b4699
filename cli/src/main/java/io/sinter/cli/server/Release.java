package io.sinter.cli.server;

import static java.util.Objects.requireNonNullElse;

/** The release of Sinter that is running. */
public final class Release {
  public static final String VERSION =
      requireNonNullElse(Release.class.getPackage().getImplementationVersion(), "(not packaged)");

  private Release() {}
}
