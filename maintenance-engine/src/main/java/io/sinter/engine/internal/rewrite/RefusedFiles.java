package io.sinter.engine.internal.rewrite;

import java.util.Collection;
import java.util.List;

/** Remembers the refused files of one table. It is called from several threads at once. */
public interface RefusedFiles {
  /** All that this release has refused, including refusals that have lapsed since. */
  List<RefusedFile> all();

  /** Takes the place of an earlier refusal of the same location. */
  void add(RefusedFile file);

  void remove(Collection<String> locations);
}
