package io.sinter.engine.internal.rewrite;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Refusals that are forgotten with this object. */
public final class MemoryRefusedFiles implements RefusedFiles {
  private final Map<String, RefusedFile> byLocation = new LinkedHashMap<>();

  @Override
  public synchronized List<RefusedFile> all() {
    return List.copyOf(byLocation.values());
  }

  @Override
  public synchronized void add(RefusedFile file) {
    byLocation.put(file.location(), file);
  }

  @Override
  public synchronized void remove(Collection<String> locations) {
    locations.forEach(byLocation::remove);
  }
}
