package io.sinter.cluster.registry;

import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.ClientProperties;
import io.sinter.cluster.catalog.NoSuchCatalogException;
import io.sinter.cluster.catalog.Trust;
import io.sinter.cluster.member.Calls;
import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.store.Registrations.Registration;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.Runs;
import io.sinter.cluster.store.Store;
import io.sinter.cluster.watch.Poller;
import io.sinter.engine.policy.PolicyException;
import io.sinter.engine.storage.Causes;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The catalogs of a server: those of its configuration, and those added while it runs. */
public final class Registry {
  private static final Logger LOG = LoggerFactory.getLogger(Registry.class);
  private static final Duration WINDING_DOWN = Duration.ofSeconds(10);

  /** Where clients reach the catalogs. */
  public interface Front {
    /** Throws {@link IllegalArgumentException} if the name or the URI cannot be served. */
    void check(CatalogSettings catalog);

    /** Headers that the front refuses, so that a trial which reaches it fails. */
    Map<String, String> mark();

    /** Serves the catalog, in place of any other of that name. */
    void mount(CatalogSettings catalog);

    /** Sinter's own client has connected; these are its properties, merged with the config. */
    void connected(String name, Map<String, String> properties);

    void unmount(String name);
  }

  /** A catalog, and whether it was added through the API. */
  public record Entry(CatalogSettings settings, boolean added) {}

  private final Cluster cluster;
  private final Catalogs catalogs;
  private final Store store;
  private final Poller poller;
  private final Vault vault;
  private final Front front;
  private final Map<String, Entry> entries = new ConcurrentSkipListMap<>();
  private final Map<String, Warehouse> warehouses = new ConcurrentHashMap<>();

  /** The rows of the store that this node has acted on. */
  private final Map<String, Registration> followed = new HashMap<>();

  private final Calls<Boolean, Boolean> others;
  private boolean started;

  public Registry(
      Cluster cluster, Catalogs catalogs, Store store, Poller poller, Vault vault, Front front) {
    this.cluster = cluster;
    this.catalogs = catalogs;
    this.store = store;
    this.poller = poller;
    this.vault = vault;
    this.front = front;
    this.others =
        cluster.calls(
            "catalogs",
            Boolean.class,
            Boolean.class,
            any -> {
              follow();
              return true;
            });
  }

  /** Serves these catalogs and the store's, without connecting to any. */
  public synchronized void start(List<CatalogSettings> configured) {
    for (CatalogSettings catalog : configured) {
      twinProblem(catalog, catalog.properties())
          .ifPresent(
              problem -> {
                throw new IllegalArgumentException("Cannot serve " + catalog + ". " + problem);
              });
      serve(new Entry(catalog, false));
    }
    started = true;
    follow();
  }

  /** Takes over what other nodes have added, replaced or removed. */
  public synchronized void follow() {
    if (!started) {
      return;
    }
    Set<String> gone = new HashSet<>(followed.keySet());
    List<Registration> all = store.registrations().all();
    all.forEach(stored -> gone.remove(stored.name()));
    gone.forEach(this::drop);
    for (Registration stored : all) {
      Entry holder = entries.get(stored.name());
      if (stored.equals(followed.put(stored.name(), stored))) {
        continue;
      }
      if (holder != null && !holder.added()) {
        LOG.warn(
            "Catalog {} is in the configuration, which overrides the added catalog of the same name.",
            stored.name());
      } else {
        warehouses.remove(stored.name());
        restore(stored);
      }
    }
  }

  /** In the order of their names. */
  public List<Entry> entries() {
    return List.copyOf(entries.values());
  }

  public Entry entry(String name) {
    Entry entry = entries.get(name);
    if (entry == null) {
      throw new NoSuchCatalogException(name, entries.keySet());
    }
    return entry;
  }

  /** Tries a served catalog over a new connection, so that its credentials are tried too. */
  public Trial test(String name) {
    CatalogSettings settings = entry(name).settings();
    catalogs.requireUsable(name);
    return Trial.of(settings, front.mark(), properties -> {});
  }

  /** Tries a catalog that a caller has described, and keeps nothing. */
  public Trial test(CatalogSettings catalog) {
    requireAcceptable(catalog);
    return Trial.of(catalog, front.mark(), properties -> {});
  }

  /**
   * Tries a catalog, then saves and serves it. If this throws, nothing has changed.
   *
   * @param replace whether it may take the place of an added one of that name
   */
  public Trial add(CatalogSettings catalog, boolean replace) {
    requireAcceptable(catalog);
    requireFreeName(catalog.name(), replace);
    Map<String, String> merged = new HashMap<>();
    // Outside the lock, so that a silent catalog holds up no other change.
    Trial trial = Trial.of(catalog, front.mark(), merged::putAll);
    synchronized (this) {
      requireFreeName(catalog.name(), replace);
      twinProblem(catalog, merged)
          .ifPresent(
              problem -> {
                throw new CatalogConflictException("Cannot add " + catalog + ". " + problem);
              });
      Registration sealed = vault.seal(catalog);
      if (!store.registrations().save(sealed, replace)) {
        throw taken(catalog.name());
      }
      followed.put(catalog.name(), sealed);
      if (entries.containsKey(catalog.name())) {
        windDown(catalog.name(), "The settings of its catalog were replaced.");
      }
      serve(new Entry(catalog, true));
      connected(catalog, merged);
      poller.catalogChanged(catalog.name());
    }
    tellOthers();
    LOG.info("Catalog {} is now in front of {}.", catalog.name(), catalog.uri());
    return trial;
  }

  /** Stops serving an added catalog. Its tables stay as they are, and its history in the store. */
  public void remove(String name) {
    synchronized (this) {
      if (!entry(name).added()) {
        throw configured(name);
      }
      store.registrations().delete(name);
      windDown(name, "Its catalog was removed.");
      drop(name);
    }
    tellOthers();
    LOG.info("Catalog {} was removed.", name);
  }

  private void drop(String name) {
    followed.remove(name);
    if (entry(name).added()) {
      front.unmount(name);
      entries.remove(name);
      warehouses.remove(name);
      catalogs.remove(name);
      poller.catalogChanged(name);
    }
  }

  /** So that the caller's next request can go to any node. One that misses this looks by itself. */
  private void tellOthers() {
    others.askEach(
        cluster.peers().stream().filter(peer -> !peer.local()).toList(),
        true,
        Duration.ofSeconds(5));
  }

  /** Clients bring their own credentials, so they are served even where Sinter's cannot be read. */
  private void restore(Registration stored) {
    StoredCatalog read = StoredCatalog.read(stored, Optional.of(vault));
    CatalogSettings catalog = read.settings();
    Optional<String> problem =
        read.decrypted()
            ? policyProblem(catalog).or(() -> twinProblem(catalog, catalog.properties()))
            : Optional.of(
                "Its properties were not encrypted with this secret-key. Start with the former key, or add it again with --replace.");
    if (problem.isEmpty()) {
      serve(new Entry(catalog, true));
      return;
    }
    String reason = "Catalog " + stored.name() + " is not maintained. " + problem.get();
    LOG.warn("{}", reason);
    catalogs.addUnusable(catalog, reason);
    front.mount(catalog);
    entries.put(catalog.name(), new Entry(catalog, true));
  }

  /** The server's defaults may have changed since it was added, and no longer go with its own. */
  private Optional<String> policyProblem(CatalogSettings catalog) {
    try {
      catalogs.requirePolicy(catalog);
      return Optional.empty();
    } catch (PolicyException e) {
      return Optional.of(Causes.describe(e));
    }
  }

  private void serve(Entry entry) {
    CatalogSettings catalog = entry.settings();
    Entry former = entries.get(catalog.name());
    catalogs.put(catalog, properties -> connected(catalog, properties));
    // A mount knows the prefixes that its clients were given, so new credentials leave it alone.
    if (former == null
        || !former.settings().uri().equals(catalog.uri())
        || !Trust.of(former.settings().properties()).equals(Trust.of(catalog.properties()))) {
      front.mount(catalog);
    }
    entries.put(catalog.name(), entry);
  }

  private void connected(CatalogSettings catalog, Map<String, String> properties) {
    // A connection can get through after its catalog was replaced or removed.
    Entry current = entries.get(catalog.name());
    if (current != null && current.settings().equals(catalog)) {
      warehouses.put(catalog.name(), Warehouse.of(catalog.uri(), properties));
      front.connected(catalog.name(), properties);
    }
  }

  private void requireAcceptable(CatalogSettings catalog) {
    front.check(catalog);
    ClientProperties.requireSelfContained(catalog.properties());
    Trust.of(catalog.properties());
    catalogs.requirePolicy(catalog);
  }

  private void requireFreeName(String name, boolean replace) {
    Entry holder = entries.get(name);
    if (holder != null && !holder.added()) {
      throw configured(name);
    }
    if (holder != null && !replace) {
      throw taken(name);
    }
  }

  /** Under two names a table would have two gates, and neither would protect its writers. */
  private Optional<String> twinProblem(CatalogSettings catalog, Map<String, String> merged) {
    for (Entry entry : entries.values()) {
      CatalogSettings other = entry.settings();
      Warehouse known = warehouses.get(other.name());
      boolean same =
          known != null
              ? known.equals(Warehouse.of(catalog.uri(), merged))
              : Warehouse.of(other.uri(), other.properties())
                  .equals(Warehouse.of(catalog.uri(), catalog.properties()));
      if (same && !other.name().equals(catalog.name())) {
        return Optional.of(
            "It has the URI, the warehouse and the headers of %s, so their tables would be maintained twice."
                .formatted(other));
      }
    }
    return Optional.empty();
  }

  /** A cancelled run starts no commit. The wait lets it remove its files while it still can. */
  private void windDown(String name, String reason) {
    long deadline = System.nanoTime() + WINDING_DOWN.toNanos();
    while (cancelRuns(name, reason) && System.nanoTime() - deadline < 0) {
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
    }
  }

  private boolean cancelRuns(String name, String reason) {
    Runs runs = store.runs();
    List<Run> open =
        runs.active().stream().filter(run -> run.name().catalog().equals(name)).toList();
    open.forEach(run -> runs.cancel(run.id(), reason));
    return !open.isEmpty();
  }

  private static CatalogConflictException taken(String name) {
    return new CatalogConflictException(
        "There is already a catalog named \"%s\". Choose another name, or give --replace."
            .formatted(name));
  }

  private static CatalogConflictException configured(String name) {
    return new CatalogConflictException(
        "Catalog %s comes from the server's flags or configuration, and can be changed only there."
            .formatted(name));
  }
}
