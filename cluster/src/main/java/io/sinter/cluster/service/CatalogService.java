package io.sinter.cluster.service;

import static java.util.Objects.requireNonNullElse;

import io.sinter.cluster.api.CatalogImport;
import io.sinter.cluster.api.CatalogInfo;
import io.sinter.cluster.api.NewCatalog;
import io.sinter.cluster.api.PollingStatus;
import io.sinter.cluster.catalog.CatalogRateLimiter;
import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.discovery.CatalogPoller;
import io.sinter.cluster.registry.CatalogRegistry;
import io.sinter.cluster.registry.ConnectionTest;
import io.sinter.cluster.store.AuditEntry;
import io.sinter.cluster.store.AuditLog;
import io.sinter.cluster.store.PageRequest;
import io.sinter.engine.internal.policy.PolicyLayer;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Lists, tests, adds and removes a server's catalogs. It never returns a stored secret. */
public record CatalogService(
    CatalogRegistry registry, Importer importer, CatalogPoller poller, AuditLog changes) {
  /** Reads catalogs from the text of another program's configuration file. */
  public interface Importer {
    /**
     * It reads no file and no environment variable, whatever the name and the text say.
     *
     * @throws IllegalArgumentException if the text cannot be read, or describes no catalog
     */
    List<CatalogImport.Found> read(String fileName, String text);
  }

  /** The catalogs whose name passes the filter. */
  public CatalogInfo.Page list(Predicate<String> filter, PageRequest window) {
    List<CatalogRegistry.Entry> all =
        registry.entries().stream().filter(entry -> filter.test(entry.settings().name())).toList();
    return new CatalogInfo.Page(window.slice(all).stream().map(this::listed).toList(), all.size());
  }

  public PollingStatus polling() {
    return new PollingStatus(
        registry.entries().stream().map(entry -> polling(entry.settings().name())).toList());
  }

  public CatalogImport read(CatalogImport.Upload upload) {
    if (upload.text() == null) {
      throw new IllegalArgumentException("Give the file's text.");
    }
    String name = requireNonNullElse(upload.fileName(), "");
    return new CatalogImport(importer.read(name.isBlank() ? "catalog" : name, upload.text()));
  }

  /** Tests the catalog and, unless this is a dry run, saves and serves it. */
  public CatalogInfo.Tested add(NewCatalog request, AuditEntry.Author author) {
    CatalogSettings catalog = settings(request);
    // The URI is recorded only once it is accepted, since a rejected one may hold a password.
    ConnectionTest test =
        request.dryRun()
            ? registry.test(catalog)
            : changes.record(
                author,
                AuditEntry.Action.ADD_CATALOG,
                AuditEntry.Subject.ofCatalog(catalog.name()),
                request.replace() ? "Add or replace it." : "Add it.",
                () -> registry.add(catalog, request.replace()),
                passed -> describe(catalog));
    return new CatalogInfo.Tested(CatalogInfo.of(new CatalogRegistry.Entry(catalog, true)), test);
  }

  public CatalogInfo.Tested test(String name) {
    return new CatalogInfo.Tested(CatalogInfo.of(registry.entry(name)), registry.test(name));
  }

  public CatalogInfo remove(String name, AuditEntry.Author author) {
    CatalogInfo catalog = CatalogInfo.of(registry.entry(name));
    changes.record(
        author,
        AuditEntry.Action.REMOVE_CATALOG,
        AuditEntry.Subject.ofCatalog(name),
        "Stop serving " + catalog.uri() + ".",
        () -> registry.remove(name));
    return catalog;
  }

  private CatalogInfo.Listed listed(CatalogRegistry.Entry entry) {
    Optional<CatalogPoller.Round> round = poller.lastRound(entry.settings().name());
    return new CatalogInfo.Listed(
        CatalogInfo.of(entry),
        round.map(CatalogPoller.Round::tables).orElse(null),
        round.map(CatalogPoller.Round::problem).orElse(null));
  }

  private PollingStatus.Entry polling(String catalog) {
    CatalogRateLimiter limiter = poller.limiter(catalog);
    return new PollingStatus.Entry(
        catalog, limiter.rate(), limiter.isBackingOff(), poller.lastRound(catalog).orElse(null));
  }

  private CatalogSettings settings(NewCatalog request) {
    String name = request.name();
    if (name == null || request.uri() == null) {
      throw new IllegalArgumentException("Give the catalog a name and a uri.");
    }
    // Replacing a credential must not lift the catalog's limits.
    CatalogSettings former =
        registry.entries().stream()
            .map(CatalogRegistry.Entry::settings)
            .filter(known -> request.replace() && known.name().equals(name))
            .findAny()
            .orElse(null);
    return new CatalogSettings(
        name,
        uri(request.uri()),
        RequestFields.map(request.properties(), "properties"),
        PolicyLayer.ofSettings("catalog " + name, RequestFields.map(request.policy(), "policy")),
        former != null && request.storageRoots() == null
            ? former.storageRoots()
            : RequestFields.list(request.storageRoots(), "storage-roots").stream()
                .map(
                    root ->
                        InvalidFieldsException.read(
                            "storage-roots", root, CatalogSettings::parseStorageRoot))
                .toList(),
        former != null && request.fixedPolicy() == null
            ? former.fixedPolicy()
            : PolicyLayer.ofFixedPolicy(
                name, RequestFields.map(request.fixedPolicy(), "fixed-policy")));
  }

  private static String describe(CatalogSettings catalog) {
    List<String> roots = catalog.storageRoots();
    Map<String, String> policy = new TreeMap<>(catalog.policy().properties());
    Map<String, String> fixed = new TreeMap<>(catalog.fixedPolicy().properties());
    return "It is in front of %s, with the properties %s and the policy %s."
            .formatted(catalog.uri(), new TreeSet<>(catalog.properties().keySet()), policy)
        + (roots.isEmpty() ? "" : " Its storage roots are " + roots + ".")
        + (fixed.isEmpty() ? "" : " Its fixed policy is " + fixed + ".");
  }

  private static URI uri(String text) {
    try {
      return new URI(text.strip().replaceFirst("/+$", ""));
    } catch (URISyntaxException e) {
      // The parser's message quotes the URI, which may hold a password.
      throw new IllegalArgumentException(
          "Cannot read the uri. Write it like http://HOST:PORT/PATH.");
    }
  }
}
