package io.sinter.cli.server;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.cli.client.DottedName;
import io.sinter.cli.client.Maintenance;
import io.sinter.cli.config.Configuration;
import io.sinter.cli.config.RewriteLimits;
import io.sinter.cli.config.Setting;
import io.sinter.cli.config.Sources;
import io.sinter.cli.terminal.Exit;
import io.sinter.cli.terminal.Failure;
import io.sinter.cli.terminal.Terminal;
import io.sinter.cluster.api.DoctorResult;
import io.sinter.cluster.api.PauseInfo;
import io.sinter.cluster.api.RunInfo;
import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.Pace;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.doctor.Doctor;
import io.sinter.cluster.run.Confirmation;
import io.sinter.cluster.run.Jobs;
import io.sinter.cluster.run.PlanException;
import io.sinter.cluster.run.Standalone;
import io.sinter.cluster.service.PauseService;
import io.sinter.cluster.service.PreviewService;
import io.sinter.cluster.service.RunStarter;
import io.sinter.cluster.service.SnapshotService;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.RunInProgressException;
import io.sinter.cluster.store.Served;
import io.sinter.cluster.store.Store;
import io.sinter.cluster.store.Window;
import io.sinter.engine.columnar.ColumnarMerger;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.policy.Values;
import io.sinter.engine.storage.Causes;
import io.sinter.engine.storage.Json;
import java.net.URI;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.RESTException;
import org.jspecify.annotations.Nullable;

/** Runs in this process, with no server and so with no gate. */
public final class Local implements Maintenance {
  private final Sources sources;
  private final CatalogSettings own;
  private final StoreGuard guard;
  private final Catalogs catalogs;
  private final Terminal terminal;
  private final ColumnarMerger merger;
  private final Jobs jobs;
  private final Clock clock = Clock.systemUTC();
  private @Nullable Store store;
  private @Nullable String catalog;
  private boolean warned;

  private Local(Sources sources, CatalogSettings settings, Terminal terminal) {
    this.sources = sources;
    this.own = settings;
    this.guard = StoreGuard.of(sources);
    this.catalogs = new Catalogs(Configuration.policy(sources, Map.of()));
    this.terminal = terminal;
    this.merger = Server.merger(RewriteLimits.read(sources));
    this.jobs = new Jobs(merger, List.of(sources.dataFolder().path()));
  }

  /**
   * {@code name} is the catalog's in the configuration, and in the store unless a server has
   * another for it.
   */
  public static Maintenance open(
      Sources sources, String name, URI uri, Map<String, String> properties, Terminal terminal) {
    Logging.setLevel("error");
    return new Local(sources, Configuration.catalog(sources, name, uri, properties), terminal);
  }

  @Override
  public JsonNode preview(DottedName table, RunType type, Map<String, String> settings) {
    return json(() -> previews().preview(name(table), type, settings));
  }

  @Override
  public JsonNode start(DottedName table, RunType type, Map<String, String> settings) {
    return json(() -> RunInfo.of(runs().start(name(table), type, Run.Trigger.MANUAL, settings)));
  }

  @Override
  public JsonNode confirm(
      DottedName table, RunType type, Map<String, String> settings, String plan) {
    Confirmation order = new Confirmation(plan, type, settings);
    return json(
        () -> RunInfo.of(standalone(name(table), type).confirm(name(table), order, this::log)));
  }

  @Override
  public JsonNode startAll(@Nullable DottedName namespace, RunType type) {
    List<String> levels = namespace == null ? List.of() : namespace.parts();
    return json(() -> runs().startAll(catalog(), levels, type));
  }

  @Override
  public JsonNode await(JsonNode run, Instant deadline) {
    return run;
  }

  @Override
  public JsonNode previewRetention(DottedName namespace, Map<String, String> settings) {
    return json(() -> previews().previewRetention(catalog(), namespace.parts(), settings));
  }

  @Override
  public JsonNode snapshots(DottedName table) {
    return json(() -> snapshots().list(name(table), new Window(false, 0, Integer.MAX_VALUE)));
  }

  @Override
  public JsonNode verify(DottedName table) {
    return json(() -> snapshots().verify(name(table)));
  }

  @Override
  public JsonNode doctor(List<String> namespace) {
    Pace pace = new Pace(sources.get(Setting.POLL_RATE, Values::count));
    // It must work also when the store does not.
    catalogs.put(own, properties -> {});
    Doctor doctor = new Doctor(catalogs, own.name(), pace, name -> Optional.empty(), clock);
    AtomicInteger tables = new AtomicInteger();
    Runnable progress =
        () -> {
          int done = tables.incrementAndGet();
          if (done % 500 == 0) {
            terminal.note("  Tables examined so far: " + done);
          }
        };
    return json(() -> new DoctorResult(List.of(doctor.examine(namespace, progress)), null));
  }

  @Override
  public JsonNode pause(JsonNode order) {
    PauseInfo.Request request = request(underServersName(order));
    return json(() -> pauses(catalogs).pause(request, null));
  }

  @Override
  public JsonNode resume(JsonNode order) {
    PauseInfo.Request request = request(underServersName(order));
    JsonNode answer = json(() -> pauses(catalogs).resume(request, null));
    if (answer.path("changed").asBoolean() || catalogs.names().contains(own.name())) {
      return answer;
    }
    // The pause may be from before a server had this catalog.
    try (Catalogs alone = new Catalogs(catalogs.defaults())) {
      alone.add(own, properties -> {});
      return json(() -> pauses(alone).resume(request(order), null));
    }
  }

  @Override
  public void close() {
    merger.close();
    catalogs.close();
    if (store != null) {
      store.close();
    }
  }

  private RunStarter runs() {
    return new RunStarter(
        catalogs,
        (name, id, type, trigger, settings) ->
            standalone(name, type).run(name, type, trigger, settings, this::log));
  }

  private void log(String line) {
    terminal.note("  " + line);
  }

  private Standalone standalone(TableName name, RunType type) {
    new AliasedPauses(catalogs, own.name())
        .against(name, type, store().pauses().all())
        .ifPresent(
            reason -> {
              throw new Failure(Exit.CONFLICT, reason);
            });
    if (!warned) {
      warned = true;
      terminal.note(
          "Warning: with no server, writers have only Iceberg's ordinary guarantees, so a commit of theirs can meet a conflict.");
    }
    // The history of a shared store is the servers' to trim, by their own setting.
    if (hasOwnStore()) {
      store().runs().trim(clock.instant().minus(Configuration.historyAge(sources)));
      store().refusals().trim();
    }
    return new Standalone(catalogs, store(), jobs, clock);
  }

  private boolean hasOwnStore() {
    return Configuration.store(sources).equals(Store.urlIn(sources.dataFolder().path()));
  }

  private Store opened() {
    if (store == null) {
      store = guard.open(clock);
    }
    return store;
  }

  private Store store() {
    Store opened = opened();
    guard.remember(opened);
    return opened;
  }

  /** A question creates no data folder. */
  private @Nullable Store existingStore() {
    return guard.isUnused() ? null : opened();
  }

  /** The name of the command's catalog. The first call adds it and its neighbours. */
  private String catalog() {
    if (catalog == null) {
      Store existing = existingStore();
      catalog =
          LocalCatalogs.fill(
              catalogs,
              sources,
              own,
              existing == null ? List.of() : existing.registrations().all(),
              existing == null ? Served.NONE : existing.registrations().served());
    }
    return catalog;
  }

  private JsonNode underServersName(JsonNode order) {
    String name = catalog();
    boolean everything = !order.hasNonNull("catalog") && order.path("namespace").isEmpty();
    return everything ? order : order.<ObjectNode>deepCopy().put("catalog", name);
  }

  private PreviewService previews() {
    return new PreviewService(catalogs, jobs, existingStore(), clock);
  }

  private SnapshotService snapshots() {
    return new SnapshotService(catalogs, jobs, existingStore(), clock);
  }

  private PauseService pauses(Catalogs known) {
    return new PauseService(known, store());
  }

  private static PauseInfo.Request request(JsonNode order) {
    return Json.MAPPER.convertValue(order, PauseInfo.Request.class);
  }

  private TableName name(DottedName table) {
    return new TableName(catalog(), table.parent(), table.last());
  }

  /** Gives a failure the exit code that it would have had through a server. */
  private static JsonNode json(Supplier<?> work) {
    try {
      return Json.MAPPER.valueToTree(work.get());
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      throw new Failure(Exit.NOT_FOUND, Causes.describe(e));
    } catch (RunInProgressException e) {
      throw new Failure(Exit.CONFLICT, Causes.describe(e));
    } catch (PlanException e) {
      throw new Failure(e.isGone() ? Exit.NOT_FOUND : Exit.CONFLICT, Causes.describe(e));
    } catch (RESTException e) {
      throw new Failure(Exit.UNREACHABLE, Causes.describe(e));
    }
  }
}
