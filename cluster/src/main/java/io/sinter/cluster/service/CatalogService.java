package io.sinter.cluster.service;

import static java.util.Objects.requireNonNullElse;

import io.sinter.cluster.api.CatalogImport;
import io.sinter.cluster.api.CatalogInfo;
import io.sinter.cluster.api.NewCatalog;
import io.sinter.cluster.api.PollingStatus;
import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.catalog.Pace;
import io.sinter.cluster.policy.FieldException;
import io.sinter.cluster.registry.Registry;
import io.sinter.cluster.registry.Trial;
import io.sinter.cluster.store.Change;
import io.sinter.cluster.store.Changes;
import io.sinter.cluster.store.Window;
import io.sinter.cluster.watch.Poller;
import io.sinter.engine.policy.Layer;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Lists, tests, adds and removes a server's catalogs. It never returns a stored secret. */
public record CatalogService(Registry registry, Importer importer, Poller poller, Changes changes) {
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
  public CatalogInfo.Page list(Predicate<String> filter, Window window) {
    List<Registry.Entry> all =
        registry.entries().stream().filter(entry -> filter.test(entry.settings().name())).toList();
    return new CatalogInfo.Page(window.of(all).stream().map(this::listed).toList(), all.size());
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
  public CatalogInfo.Tested add(NewCatalog request, Change.Author author) {
    CatalogSettings catalog = settings(request);
    // The URI is recorded only once it is accepted, since a rejected one may hold a password.
    Trial test =
        request.dryRun()
            ? registry.test(catalog)
            : changes.make(
                author,
                Change.Action.ADD_CATALOG,
                Change.Subject.ofCatalog(catalog.name()),
                request.replace() ? "Add or replace it." : "Add it.",
                () -> registry.add(catalog, request.replace()),
                passed -> describe(catalog));
    return new CatalogInfo.Tested(CatalogInfo.of(new Registry.Entry(catalog, true)), test);
  }

  public CatalogInfo.Tested test(String name) {
    return new CatalogInfo.Tested(CatalogInfo.of(registry.entry(name)), registry.test(name));
  }

  public CatalogInfo remove(String name, Change.Author author) {
    CatalogInfo catalog = CatalogInfo.of(registry.entry(name));
    changes.make(
        author,
        Change.Action.REMOVE_CATALOG,
        Change.Subject.ofCatalog(name),
        "Stop serving " + catalog.uri() + ".",
        () -> registry.remove(name));
    return catalog;
  }

  private CatalogInfo.Listed listed(Registry.Entry entry) {
    Optional<Poller.Round> round = poller.lastRound(entry.settings().name());
    return new CatalogInfo.Listed(
        CatalogInfo.of(entry),
        round.map(Poller.Round::tables).orElse(null),
        round.map(Poller.Round::problem).orElse(null));
  }

  private PollingStatus.Entry polling(String catalog) {
    Pace pace = poller.pace(catalog);
    return new PollingStatus.Entry(
        catalog, pace.rate(), pace.isBackingOff(), poller.lastRound(catalog).orElse(null));
  }

  private CatalogSettings settings(NewCatalog request) {
    String name = request.name();
    if (name == null || request.uri() == null) {
      throw new IllegalArgumentException("Give the catalog a name and a uri.");
    }
    // Replacing a credential must not lift the catalog's limits.
    CatalogSettings former =
        registry.entries().stream()
            .map(Registry.Entry::settings)
            .filter(known -> request.replace() && known.name().equals(name))
            .findAny()
            .orElse(null);
    return new CatalogSettings(
        name,
        uri(request.uri()),
        RequestFields.map(request.properties(), "properties"),
        Layer.ofSettings("catalog " + name, RequestFields.map(request.policy(), "policy")),
        former != null && request.storageRoots() == null
            ? former.storageRoots()
            : RequestFields.list(request.storageRoots(), "storage-roots").stream()
                .map(
                    root ->
                        FieldException.read("storage-roots", root, CatalogSettings::storageRoot))
                .toList(),
        former != null && request.fixedPolicy() == null
            ? former.fixedPolicy()
            : Layer.ofFixedPolicy(name, RequestFields.map(request.fixedPolicy(), "fixed-policy")));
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
