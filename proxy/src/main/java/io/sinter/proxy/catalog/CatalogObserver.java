package io.sinter.proxy.catalog;

/** Hears of the changes that pass through the catalog port. */
@FunctionalInterface
public interface CatalogObserver {
  /**
   * Called off the event loop, one event at a time, once upstream has accepted the change, and for
   * a commit also when its outcome is unknown. The client's answer neither waits for this call nor
   * depends on it.
   */
  void observe(CatalogEvent event);
}
