package io.sinter.cluster.registry;

import static java.util.Objects.requireNonNull;

import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.ClientProperties;
import io.sinter.cluster.catalog.NoSuchCatalogException;
import io.sinter.cluster.catalog.SigningKeys;
import io.sinter.cluster.catalog.TrustedCertificates;
import io.sinter.cluster.discovery.CatalogPoller;
import io.sinter.cluster.discovery.TableStatusCache;
import io.sinter.cluster.member.Calls;
import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.store.CatalogStore.Registration;
import io.sinter.cluster.store.Store;
import io.sinter.engine.internal.policy.PolicyException;
import io.sinter.engine.internal.storage.Causes;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The catalogs of a server: those of its configuration, and those added while it runs. */
public final class CatalogRegistry {
  private static final Logger LOG = LoggerFactory.getLogger(CatalogRegistry.class);

  /** Where clients reach the catalogs. The defaults suit a node without a catalog port. */
  public interface CatalogFrontend {
    /** Throws {@link IllegalArgumentException} if the name or the URI cannot be served. */
    void check(CatalogSettings catalog);

    /** Headers that the frontend rejects, so that a connection test which reaches it fails. */
    default Map<String, String> loopDetectionHeaders() {
      return Map.of();
    }

    /** Serves the catalog, in place of any other of that name. */
    default void mount(CatalogSettings catalog) {}

    /** The clients whose SigV4 signatures it accepts from now on. */
    default void setSigningKeys(String name, SigningKeys keys) {}

    /** Sinter's own client has connected; these are its properties, merged with the config. */
    default void onConnected(String name, Map<String, String> properties) {}

    default void unmount(String name) {}
  }

  /** A catalog, and whether it was added through the API. */
  public record Entry(CatalogSettings settings, boolean added) {}

  /**
   * A catalog that has passed its connection test.
   *
   * @param merged its properties, merged with its config
   * @param original the served catalog that has the same tables
   */
  private record Trial(
      ConnectionTest test, Map<String, String> merged, Optional<String> original) {}

  private final Cluster cluster;
  private final Catalogs catalogs;
  private final Store store;
  private final CatalogPoller poller;
  private final DuplicateFinder duplicates;
  private final RunStopper runs;
  private final PropertyCipher cipher;
  private final CatalogFrontend frontend;
  private final Map<String, Entry> entries = new ConcurrentSkipListMap<>();
  private final Map<String, WarehouseId> warehouses = new ConcurrentHashMap<>();

  /** The rows of the store that this node has acted on. */
  private final Map<String, Registration> followed = new HashMap<>();

  private final Calls<Boolean, Boolean> others;
  private boolean started;

  public CatalogRegistry(
      Cluster cluster,
      Catalogs catalogs,
      Store store,
      CatalogPoller poller,
      TableStatusCache statuses,
      PropertyCipher cipher,
      CatalogFrontend frontend) {
    this.cluster = cluster;
    this.catalogs = catalogs;
    this.store = store;
    this.poller = poller;
    this.duplicates = new DuplicateFinder(catalogs, statuses, poller.probe());
    this.runs = new RunStopper(store.runs(), poller.probe());
    this.cipher = cipher;
    this.frontend = frontend;
    this.others =
        cluster.registerService(
            "catalogs",
            Boolean.class,
            Boolean.class,
            any -> {
              syncFromStore();
              return true;
            });
  }

  /** Serves these catalogs and the store's, without connecting to any. */
  public synchronized void start(List<CatalogSettings> configured) {
    for (CatalogSettings catalog : configured) {
      Optional<String> problem = duplicateProblem(catalog);
      if (problem.isPresent()) {
        throw new IllegalArgumentException("Cannot serve " + catalog + ". " + problem.get());
      }
      serve(new Entry(catalog, false));
    }
    started = true;
    syncFromStore();
  }

  /** Takes over what other nodes have added, replaced or removed. */
  public synchronized void syncFromStore() {
    if (!started) {
      return;
    }
    Set<String> gone = new HashSet<>(followed.keySet());
    List<Registration> all = store.catalogs().all();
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
        if (holder != null) {
          poller.catalogChanged(stored.name());
        }
      }
    }
  }

  /** In the order of their names. */
  public List<Entry> entries() {
    return List.copyOf(entries.values());
  }

  public DuplicateFinder duplicates() {
    return duplicates;
  }

  /** Throws {@link CatalogConflictException} unless the catalog was added through the API. */
  public CatalogSettings added(String name) {
    Entry entry = entry(name);
    if (!entry.added()) {
      throw configuredConflict(name);
    }
    return entry.settings();
  }

  public Entry entry(String name) {
    Entry entry = entries.get(name);
    if (entry == null) {
      throw new NoSuchCatalogException(name, entries.keySet());
    }
    return entry;
  }

  /** Tries a served catalog over a new connection, so that its credentials are tried too. */
  public ConnectionTest test(String name) {
    CatalogSettings settings = entry(name).settings();
    catalogs.requireUsable(name);
    return ConnectionTest.run(settings, frontend.loopDetectionHeaders(), (test, client) -> test);
  }

  /** Tries a catalog that a caller has described, and keeps nothing. */
  public ConnectionTest test(CatalogSettings catalog) {
    requireAcceptable(catalog);
    Trial trial = tryOut(catalog);
    return trial.test().withWarnings(duplicateProblem(catalog, trial).stream().toList());
  }

  /**
   * Tries a catalog, then saves and serves it. If this throws, nothing has changed.
   *
   * @param replace whether it may take the place of an added one of that name
   * @param cancelled whether the caller has stopped waiting
   */
  public ConnectionTest add(CatalogSettings catalog, boolean replace, BooleanSupplier cancelled) {
    Consumer<Registration> write =
        row -> {
          if (!store.catalogs().save(row, replace)) {
            throw nameTaken(catalog.name());
          }
        };
    return save(catalog, () -> requireFreeName(catalog.name(), replace), write, cancelled);
  }

  /** The same for settings that were made from the former ones, which must still be in force. */
  public ConnectionTest update(
      CatalogSettings former, CatalogSettings catalog, BooleanSupplier cancelled) {
    if (catalog.properties().isEmpty() && !isDecrypted(former.name())) {
      throw new IllegalArgumentException(
          "The properties of %s were not encrypted with this secret-key, and saving would drop them. Start with the former key, or give all of them again."
              .formatted(former));
    }
    Runnable requireUnchanged =
        () -> {
          if (!added(former.name()).equals(former)) {
            throw changedMeanwhile(former);
          }
        };
    Consumer<Registration> write =
        row -> {
          if (!store.catalogs().update(requireNonNull(followed.get(former.name())), row)) {
            syncFromStore();
            throw changedMeanwhile(former);
          }
        };
    return save(catalog, requireUnchanged, write, cancelled);
  }

  private synchronized boolean isDecrypted(String name) {
    Registration stored = followed.get(name);
    return stored == null || StoredCatalog.read(stored, Optional.of(cipher)).decrypted();
  }

  private ConnectionTest save(
      CatalogSettings catalog,
      Runnable precondition,
      Consumer<Registration> write,
      BooleanSupplier cancelled) {
    requireAcceptable(catalog);
    precondition.run();
    // Outside the lock, so that a silent catalog holds up no other change.
    Trial trial = tryOut(catalog);
    synchronized (this) {
      if (cancelled.getAsBoolean()) {
        throw new CancellationException(
            "The request was cancelled during the connection test, so nothing was saved.");
      }
      precondition.run();
      Optional<String> problem = duplicateProblem(catalog, trial);
      if (problem.isPresent()) {
        throw new CatalogConflictException("Cannot save " + catalog + ". " + problem.get());
      }
      Registration sealed = cipher.toRegistration(catalog);
      write.accept(sealed);
      followed.put(catalog.name(), sealed);
      if (entries.containsKey(catalog.name())) {
        runs.stop(catalog.name(), "The settings of its catalog were replaced.");
      }
      serve(new Entry(catalog, true));
      onConnected(catalog, trial.merged());
      poller.catalogChanged(catalog.name());
    }
    notifyMembers();
    LOG.info("Catalog {} is now in front of {}.", catalog.name(), catalog.uri());
    return trial.test();
  }

  private Trial tryOut(CatalogSettings catalog) {
    boolean stays = keepsAddress(catalog);
    return ConnectionTest.run(
        catalog,
        frontend.loopDetectionHeaders(),
        (test, client) ->
            new Trial(
                test,
                client.properties(),
                stays ? Optional.empty() : duplicates.originalOf(catalog.name(), client)));
  }

  /** A new credential must be accepted also for a catalog that shares its tables already. */
  private boolean keepsAddress(CatalogSettings catalog) {
    Entry former = entries.get(catalog.name());
    return former != null && givenWarehouse(former.settings()).equals(givenWarehouse(catalog));
  }

  /** Stops serving an added catalog. Its tables stay as they are, and its history in the store. */
  public void remove(String name) {
    synchronized (this) {
      store.catalogs().delete(added(name).name());
      runs.stop(name, "Its catalog was removed.");
      drop(name);
    }
    notifyMembers();
    LOG.info("Catalog {} was removed.", name);
  }

  private void drop(String name) {
    followed.remove(name);
    if (entry(name).added()) {
      frontend.unmount(name);
      entries.remove(name);
      warehouses.remove(name);
      catalogs.remove(name);
      poller.catalogChanged(name);
    }
  }

  /** So that the caller's next request can go to any node. One that misses this looks by itself. */
  private void notifyMembers() {
    others.callEach(
        cluster.peers().stream().filter(peer -> !peer.local()).toList(),
        true,
        Duration.ofSeconds(5));
  }

  /** Clients bring their own credentials, so they are served even where Sinter's cannot be read. */
  private void restore(Registration stored) {
    StoredCatalog read = StoredCatalog.read(stored, Optional.of(cipher));
    CatalogSettings catalog = read.settings();
    Optional<String> problem =
        read.decrypted()
            ? policyProblem(catalog).or(() -> duplicateProblem(catalog))
            : Optional.of(
                "Its properties were not encrypted with this secret-key. Start with the former key, or give its properties again.");
    if (problem.isEmpty()) {
      serve(new Entry(catalog, true));
      return;
    }
    String reason = "Catalog " + stored.name() + " is not maintained. " + problem.get();
    LOG.warn("{}", reason);
    catalogs.addUnusable(catalog, reason);
    frontend.setSigningKeys(catalog.name(), SigningKeys.of(catalog));
    frontend.mount(catalog);
    entries.put(catalog.name(), new Entry(catalog, true));
  }

  /** The server's defaults may have changed since it was added, and no longer go with its own. */
  private Optional<String> policyProblem(CatalogSettings catalog) {
    try {
      catalogs.requireValidPolicy(catalog);
      return Optional.empty();
    } catch (PolicyException e) {
      return Optional.of(Causes.describe(e));
    }
  }

  private void serve(Entry entry) {
    CatalogSettings catalog = entry.settings();
    Entry former = entries.get(catalog.name());
    SigningKeys keys = SigningKeys.of(catalog);
    catalogs.put(catalog, properties -> onConnected(catalog, properties));
    frontend.setSigningKeys(catalog.name(), keys);
    // A mount knows the prefixes that its clients were given, so new credentials leave it alone.
    if (former == null
        || !former.settings().uri().equals(catalog.uri())
        || !TrustedCertificates.of(former.settings().properties())
            .equals(TrustedCertificates.of(catalog.properties()))) {
      frontend.mount(catalog);
    }
    entries.put(catalog.name(), entry);
  }

  private void onConnected(CatalogSettings catalog, Map<String, String> properties) {
    // A connection can get through after its catalog was replaced or removed.
    Entry current = entries.get(catalog.name());
    if (current != null && current.settings().equals(catalog)) {
      warehouses.put(catalog.name(), WarehouseId.of(catalog.uri(), properties));
      frontend.onConnected(catalog.name(), properties);
    }
  }

  private void requireAcceptable(CatalogSettings catalog) {
    frontend.check(catalog);
    ClientProperties.requireSelfContained(catalog.properties());
    TrustedCertificates.of(catalog.properties());
    SigningKeys.of(catalog);
    catalogs.requireValidPolicy(catalog);
  }

  private void requireFreeName(String name, boolean replace) {
    Entry holder = entries.get(name);
    if (holder != null && !holder.added()) {
      throw configuredConflict(name);
    }
    if (holder != null && !replace) {
      throw nameTaken(name);
    }
  }

  private Optional<String> duplicateProblem(CatalogSettings catalog, Trial trial) {
    String sameTables =
        "It has the same tables as catalog %s, by their UUIDs, so they would be maintained twice.";
    BiPredicate<WarehouseId, WarehouseId> match =
        keepsAddress(catalog) ? WarehouseId::equals : WarehouseId::isSameAs;
    return duplicateProblem(catalog, trial.merged(), match)
        .or(() -> trial.original().map(sameTables::formatted));
  }

  /**
   * For a catalog of the configuration or the store. An earlier release has served it beside
   * another spelling of its address, so that only gets the warning about shared tables.
   */
  private Optional<String> duplicateProblem(CatalogSettings catalog) {
    return duplicateProblem(catalog, catalog.properties(), WarehouseId::equals);
  }

  /** Goes by the address alone, and so also knows a catalog that is empty or down. */
  private Optional<String> duplicateProblem(
      CatalogSettings catalog,
      Map<String, String> merged,
      BiPredicate<WarehouseId, WarehouseId> match) {
    for (Entry entry : entries.values()) {
      CatalogSettings other = entry.settings();
      WarehouseId known = warehouses.get(other.name());
      boolean same =
          known != null
              ? match.test(known, WarehouseId.of(catalog.uri(), merged))
              : match.test(givenWarehouse(other), givenWarehouse(catalog));
      if (same && !other.name().equals(catalog.name())) {
        return Optional.of(
            "It has the URI, the warehouse and the headers of %s, so their tables would be maintained twice."
                .formatted(other));
      }
    }
    return Optional.empty();
  }

  private static WarehouseId givenWarehouse(CatalogSettings catalog) {
    return WarehouseId.of(catalog.uri(), catalog.properties());
  }

  private static CatalogConflictException changedMeanwhile(CatalogSettings catalog) {
    return new CatalogConflictException(
        "Someone else has changed " + catalog + " meanwhile. Try again.");
  }

  private static CatalogConflictException nameTaken(String name) {
    return new CatalogConflictException(
        "There is already a catalog named \"%s\". Choose another name, or change that catalog."
            .formatted(name));
  }

  private static CatalogConflictException configuredConflict(String name) {
    return new CatalogConflictException(
        "Catalog %s comes from the server's flags or configuration, and can be changed only there."
            .formatted(name));
  }
}
