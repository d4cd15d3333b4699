package io.sinter.cluster.service;

import static java.util.Objects.requireNonNullElse;

import io.sinter.cluster.api.PolicyUpdate;
import io.sinter.cluster.api.ScheduleTimes;
import io.sinter.cluster.api.Selection;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.Place;
import io.sinter.cluster.policy.FieldException;
import io.sinter.cluster.policy.PolicyEdit;
import io.sinter.cluster.policy.PolicyEditor;
import io.sinter.cluster.policy.PolicyView;
import io.sinter.cluster.store.Change;
import io.sinter.cluster.store.Changes;
import io.sinter.cluster.watch.Directory;
import io.sinter.cluster.watch.Watcher;
import io.sinter.engine.policy.Keys;
import io.sinter.engine.policy.Schedule;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows and changes the policy of tables and namespaces. */
public record PolicyService(
    Catalogs catalogs, Directory directory, Watcher watcher, Changes changes, Clock clock) {
  private static final int MAX_TABLES = 1000;
  private static final int MAX_KEYS = 200;

  public PolicyView show(Place place) {
    return PolicyView.of(catalogs, directory, place);
  }

  /** Throws {@link FieldException} if a key or a value is bad. Nothing is saved in that case. */
  public PolicyEditor.Outcome update(PolicyUpdate request, Change.Author author) {
    PolicyEdit edit =
        new PolicyEdit(
            RequestFields.map(request.set(), "set"), RequestFields.list(request.unset(), "unset"));
    int keys = edit.set().size() + edit.unset().size();
    if (keys == 0 || keys > MAX_KEYS) {
      throw new IllegalArgumentException(
          "Give from 1 to " + MAX_KEYS + " keys to set or to unset.");
    }
    PolicyEditor editor = new PolicyEditor(catalogs, directory, watcher, changes, edit);
    return request.dryRun() ? editor.check(places(request)) : editor.save(places(request), author);
  }

  /** Throws {@link FieldException} if the expression or the time zone cannot be read. */
  public ScheduleTimes nextTimes(String cron, String timeZone, int count) {
    Schedule schedule = FieldException.read("cron", cron, Schedule::parse);
    ZoneId zone = FieldException.read("time-zone", timeZone, Keys.TIME_ZONE.parser());
    List<Instant> times =
        Stream.iterate(
                schedule.nextAfter(clock.instant(), zone),
                Optional::isPresent,
                time -> schedule.nextAfter(time.orElseThrow(), zone))
            .limit(count)
            .map(Optional::orElseThrow)
            .toList();
    return new ScheduleTimes(schedule.toString(), zone.getId(), times);
  }

  private static List<Place> places(PolicyUpdate request) {
    String catalog = requireNonNullElse(request.catalog(), Selection.DEFAULT_CATALOG);
    List<PolicyUpdate.Target> tables = request.tables();
    if ((tables == null) == (request.namespace() == null)) {
      throw new IllegalArgumentException("Give either tables or a namespace.");
    } else if (tables == null) {
      return List.of(new Place(catalog, levels(request.namespace()), null));
    } else if (tables.isEmpty() || tables.size() > MAX_TABLES) {
      throw new IllegalArgumentException("Give from 1 to " + MAX_TABLES + " tables.");
    }
    return tables.stream().map(table -> place(table, catalog)).distinct().toList();
  }

  private static Place place(PolicyUpdate.@Nullable Target table, String catalog) {
    if (table == null || table.name() == null || table.name().isEmpty()) {
      throw new IllegalArgumentException("Give each table a namespace and a name.");
    }
    return new Place(
        requireNonNullElse(table.catalog(), catalog), levels(table.namespace()), table.name());
  }

  private static List<String> levels(@Nullable List<String> namespace) {
    List<String> levels = RequestFields.list(namespace, "namespace");
    if (levels.isEmpty()) {
      throw new IllegalArgumentException(RequestFields.BAD_NAMESPACE);
    }
    return levels;
  }
}
