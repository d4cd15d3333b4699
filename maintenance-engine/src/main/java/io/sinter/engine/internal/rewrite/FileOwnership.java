package io.sinter.engine.internal.rewrite;

import io.sinter.engine.internal.storage.FrozenTable;
import java.util.Collection;
import java.util.Map;

/** Finds the files that a table references and that Sinter must not read for it. */
@FunctionalInterface
public interface FileOwnership {
  /** For a table that is alone in its storage. */
  FileOwnership ALL_OWN = (table, files) -> Map.of();

  /**
   * Those files, each with a reason that speaks of it as "it".
   *
   * @throws IllegalStateException if that cannot be found out
   */
  Map<String, String> findForeignFiles(FrozenTable table, Collection<String> files);
}
