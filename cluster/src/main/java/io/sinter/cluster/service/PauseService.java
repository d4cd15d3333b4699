package io.sinter.cluster.service;

import static java.util.Objects.requireNonNull;

import io.sinter.cluster.api.PauseInfo;
import io.sinter.cluster.api.TableSelection;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.NoSuchCatalogException;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.store.AuditEntry;
import io.sinter.cluster.store.PageRequest;
import io.sinter.cluster.store.Pause;
import io.sinter.cluster.store.Store;
import io.sinter.engine.api.RunType;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sets, lifts and lists pauses. A change goes into the audit log if it has an author, which that of
 * a standalone command has not.
 */
public record PauseService(Catalogs catalogs, Store store) {
  public PauseInfo.Page list(PageRequest window) {
    List<PauseInfo> all = all();
    return new PauseInfo.Page(window.slice(all), all.size());
  }

  public PauseInfo.Outcome pause(PauseInfo.Request request, AuditEntry.@Nullable Author author) {
    if (request.job() != null) {
      throw new IllegalArgumentException("Only an undo pauses a single job. Leave job out.");
    }
    return change(request, author, AuditEntry.Action.PAUSE, scope -> set(scope, request.reason()));
  }

  public PauseInfo.Outcome resume(PauseInfo.Request request, AuditEntry.@Nullable Author author) {
    return change(request, author, AuditEntry.Action.RESUME, scope -> lift(scope, request.job()));
  }

  /** The pauses that cover all or part of the selection. */
  List<PauseInfo> overlapping(TableSelection selection) {
    return all().stream().filter(pause -> overlaps(pause.scope(), selection)).toList();
  }

  /** {@code change} tells whether it changed anything. */
  private PauseInfo.Outcome change(
      PauseInfo.Request request,
      AuditEntry.@Nullable Author author,
      AuditEntry.Action action,
      Predicate<Pause.Scope> change) {
    Pause.Scope scope = scope(request);
    Supplier<PauseInfo.Outcome> make = () -> new PauseInfo.Outcome(change.test(scope), all());
    if (author == null) {
      return make.get();
    }
    String intent = scope.describe() + (request.reason() == null ? "." : ": " + request.reason());
    AuditEntry.Subject subject =
        new AuditEntry.Subject(scope.catalog(), scope.namespace(), scope.name());
    Function<PauseInfo.Outcome, String> detail =
        outcome -> outcome.changed() ? intent : intent + " That changed nothing.";
    return store.auditLog().record(author, action, subject, intent, make, detail);
  }

  private boolean set(Pause.Scope scope, @Nullable String reason) {
    if (scope.name() == null && !scope.namespace().isEmpty()) {
      catalogs.requireNamespace(requireNonNull(scope.catalog()), scope.namespace());
    }
    List<Pause> before = store.pauses().all();
    store.pauses().pause(withTableUuid(scope), reason);
    return !store.pauses().all().equals(before);
  }

  /**
   * A table's pause can be lifted by the name that it was set with, or by the table's new name. One
   * that an undo has set outlasts the person's own, or the undone run would be repeated unawares.
   */
  private boolean lift(Pause.Scope scope, @Nullable RunType job) {
    List<Pause> all = store.pauses().all();
    List<Pause> found =
        all.stream().filter(pause -> scope.equals(withoutTableUuid(pause.scope()))).toList();
    if (found.isEmpty()) {
      Pause.Scope renamed = withTableUuid(scope);
      found = all.stream().filter(pause -> renamed.isSameAs(pause.scope())).toList();
    }
    boolean onlyOfJobs = found.stream().noneMatch(pause -> pause.jobs().isEmpty());
    List<Pause> lifted =
        found.stream()
            .filter(
                pause ->
                    job != null ? pause.jobs().contains(job) : onlyOfJobs || pause.jobs().isEmpty())
            .toList();
    lifted.forEach(pause -> store.pauses().resume(pause.scope(), pause.jobs()));
    return !lifted.isEmpty();
  }

  private Pause.Scope scope(PauseInfo.Request request) {
    TableSelection selection = new TableSelection(request.catalog(), request.namespace());
    List<String> namespace = selection.levels();
    if (namespace.stream().anyMatch(level -> level == null || level.isEmpty())
        || (request.name() != null && namespace.isEmpty())) {
      throw new IllegalArgumentException(RequestFields.BAD_NAMESPACE);
    }
    String catalog = selection.impliedCatalog();
    if (catalog != null && !catalogs.names().contains(catalog)) {
      throw new NoSuchCatalogException(catalog, catalogs.names());
    }
    return new Pause.Scope(catalog, namespace, request.name(), null, request.deletes());
  }

  private Pause.Scope withTableUuid(Pause.Scope scope) {
    if (scope.name() == null) {
      return scope;
    }
    TableName name =
        new TableName(requireNonNull(scope.catalog()), scope.namespace(), scope.name());
    return Pause.Scope.ofTable(name, catalogs.idOf(name), scope.deletes());
  }

  private static Pause.Scope withoutTableUuid(Pause.Scope scope) {
    return new Pause.Scope(scope.catalog(), scope.namespace(), scope.name(), null, scope.deletes());
  }

  private List<PauseInfo> all() {
    return store.pauses().all().stream().map(PauseInfo::of).toList();
  }

  private static boolean overlaps(Pause.Scope scope, TableSelection selection) {
    String catalog = selection.catalog();
    List<String> selected = selection.levels();
    int shared = Math.min(selected.size(), scope.namespace().size());
    return (catalog == null || scope.catalog() == null || catalog.equals(scope.catalog()))
        && selected.subList(0, shared).equals(scope.namespace().subList(0, shared))
        && (scope.name() == null || shared == selected.size());
  }
}
