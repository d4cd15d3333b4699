package io.sinter.cluster.service;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.catalog.TableOrNamespace;
import io.sinter.cluster.discovery.TableStatus;
import io.sinter.cluster.store.AuditEntry;
import io.sinter.cluster.store.AuditLog;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.Parallel;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.rest.RESTCatalog;

/** Changes the policy of tables and namespaces, which is in their properties. */
public record PolicyEditor(TableFinder finder, AuditLog changes, PolicyEdit edit) {
  /** What became of each place. In a dry run, {@code changed} would change. */
  public record Outcome(
      List<TableOrNamespace> changed,
      List<TableOrNamespace> unchanged,
      List<Failed> failed,
      List<String> warnings) {}

  /** A place where the change could not be saved. */
  public record Failed(@JsonUnwrapped TableOrNamespace place, String reason) {}

  /**
   * Says what the edit would do, and saves nothing.
   *
   * @throws InvalidFieldsException if a key or value is bad, or would leave a policy unreadable
   */
  public Outcome dryRun(List<TableOrNamespace> places) {
    List<PolicyStack> targets =
        Parallel.map(places, place -> PolicyStack.readOwn(finder.catalogs(), place));
    Map<String, String> problems = edit.problems(targets);
    if (!problems.isEmpty()) {
      throw new InvalidFieldsException(problems);
    }
    Outcome outcome =
        new Outcome(new ArrayList<>(), new ArrayList<>(), List.of(), new ArrayList<>());
    for (PolicyStack target : targets) {
      int depth = target.layers().size() - 1;
      for (PolicyStack affected :
          Stream.concat(Stream.of(target), tablesBelow(target.place()).stream()).toList()) {
        requireNoNewProblem(affected, depth);
        requireValidLayout(affected, depth);
      }
      PolicyStack after = target.withOwn(edit::applyTo);
      after.problem().or(after::layoutProblem).ifPresent(outcome.warnings()::add);
      (after.equals(target) ? outcome.unchanged() : outcome.changed()).add(target.place());
    }
    return outcome;
  }

  /** Checks all places, then saves and records each. If none can be saved, the cause is thrown. */
  public Outcome save(List<TableOrNamespace> places, AuditEntry.Author author) {
    Outcome planned = dryRun(places);
    Map<TableOrNamespace, RuntimeException> failures = new ConcurrentHashMap<>();
    Parallel.forEach(
        planned.changed(),
        place -> {
          try {
            save(place, author);
          } catch (RuntimeException e) {
            failures.put(place, e);
          }
        });
    if (!failures.isEmpty() && failures.size() == planned.changed().size()) {
      throw requireNonNull(failures.get(planned.changed().get(0)));
    }
    return new Outcome(
        planned.changed().stream().filter(place -> !failures.containsKey(place)).toList(),
        planned.unchanged(),
        planned.changed().stream()
            .filter(failures::containsKey)
            .map(place -> new Failed(place, Causes.describe(requireNonNull(failures.get(place)))))
            .toList(),
        planned.warnings());
  }

  /** A policy that was broken already may stay so, since it can take two edits to repair it. */
  private void requireNoNewProblem(PolicyStack stack, int depth) {
    Optional<String> problem = stack.withLayer(depth, edit::applyTo).problem();
    if (problem.isEmpty() || stack.problem().isPresent()) {
      return;
    }
    List<String> guilty =
        edit.fields().stream()
            .filter(
                field -> stack.withLayer(depth, edit.without(field)::applyTo).problem().isEmpty())
            .toList();
    Map<String, String> problems = new LinkedHashMap<>();
    (guilty.isEmpty() ? edit.fields() : guilty)
        .forEach(field -> problems.put(field, problem.get()));
    throw new InvalidFieldsException(problems);
  }

  /** Refuses a column by which the table cannot be sorted, unless the edit has no part in it. */
  private void requireValidLayout(PolicyStack stack, int depth) {
    Optional<String> field = edit.fieldOf(PolicyKeys.LAYOUT);
    Optional<String> problem = stack.withLayer(depth, edit::applyTo).layoutProblem();
    if (field.isEmpty() || problem.isEmpty()) {
      return;
    }
    if (depth == stack.layers().size() - 1) {
      throw new InvalidFieldsException(Map.of(field.get(), problem.get()));
    } else if (!problem.equals(stack.layoutProblem())) {
      throw new InvalidFieldsException(
          Map.of(field.get(), problem.get() + " The table is " + stack.place() + "."));
    }
  }

  /**
   * Those that a namespace's edit can break: the two sizes depend on each other, and the layout on
   * a table's columns.
   */
  private List<PolicyStack> tablesBelow(TableOrNamespace place) {
    if (place.name() != null
        || Stream.of(PolicyKeys.TARGET_FILE_SIZE, PolicyKeys.SMALL_FILE_SIZE, PolicyKeys.LAYOUT)
            .allMatch(key -> edit.fieldOf(key).isEmpty())) {
      return List.of();
    }
    List<TableName> tables =
        finder.statuses().statuses().stream()
            .filter(table -> table.problem() == null)
            .map(TableStatus::name)
            .filter(
                name -> name.catalog().equals(place.catalog()) && name.isUnder(place.namespace()))
            .toList();
    return Parallel.map(tables, this::readIfExists).stream().flatMap(Optional::stream).toList();
  }

  private Optional<PolicyStack> readIfExists(TableName table) {
    try {
      return Optional.of(PolicyStack.readOwn(finder.catalogs(), TableOrNamespace.of(table)));
    } catch (NoSuchTableException e) {
      return Optional.empty();
    }
  }

  private void save(TableOrNamespace place, AuditEntry.Author author) {
    changes.record(
        author,
        AuditEntry.Action.POLICY,
        new AuditEntry.Subject(place.catalog(), place.namespace(), place.name()),
        edit.describe(),
        () -> place.table().ifPresentOrElse(this::saveTable, () -> saveNamespace(place)));
  }

  private void saveTable(TableName name) {
    Table table = finder.catalogs().load(name);
    edit.commitTo(table.updateProperties(), table.properties());
    try {
      // So that the next request, to any node, shows the change.
      finder.refresher().refresh(name);
    } catch (RuntimeException e) {
      finder.refresher().refreshSoon(name);
    }
  }

  private void saveNamespace(TableOrNamespace place) {
    RESTCatalog client = finder.catalogs().client(place.catalog());
    Set<String> removals = edit.removals(client.loadNamespaceMetadata(place.levels()));
    try {
      if (!edit.set().isEmpty()) {
        client.setProperties(place.levels(), edit.applyTo(Map.of()));
      }
      if (!removals.isEmpty()) {
        client.removeProperties(place.levels(), removals);
      }
    } finally {
      finder.refresher().onNamespaceChanged(place.catalog(), place.namespace());
    }
  }
}
