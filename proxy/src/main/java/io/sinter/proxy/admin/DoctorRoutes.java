package io.sinter.proxy.admin;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.cluster.Node;
import io.sinter.cluster.catalog.Pace;
import io.sinter.cluster.doctor.Doctor;
import io.sinter.cluster.member.Chores;
import io.sinter.cluster.watch.Poller;
import io.sinter.proxy.catalog.CatalogPort;
import io.sinter.proxy.http.Refusal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The routes that tell how well Sinter and its catalogs get on. */
final class DoctorRoutes {
  /** A large catalog takes minutes, which is longer than a request may last. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private static final Executor THREADS = Executors.newCachedThreadPool(Chores.threads("doctor"));

  /** Null stands for all. */
  record Order(@Nullable String catalog, @Nullable List<String> namespace) {}

  private record Examination(
      CompletableFuture<List<Doctor.Report>> reports, AtomicInteger tables) {}

  private record Polling(
      String catalog, double rate, boolean backingOff, Poller.@Nullable Round lastRound) {}

  private final Node node;

  /** One that nobody asks about any more is forgotten. */
  private final Cache<Order, Examination> examinations =
      Caffeine.newBuilder().expireAfterAccess(Duration.ofMinutes(1)).build();

  DoctorRoutes(Node node) {
    this.node = node;
  }

  List<AdminRoute> routes() {
    return List.of(
        AdminRoute.post("/doctor", "Check catalogs, storage and the clock", this::examine),
        AdminRoute.get(
            "/polling",
            "How polling goes in each catalog",
            request ->
                Map.of("catalogs", node.catalogs().names().stream().map(this::polling).toList())));
  }

  private Polling polling(String catalog) {
    Pace pace = node.poller().pace(catalog);
    return new Polling(
        catalog, pace.rate(), pace.isBackingOff(), node.poller().lastRound(catalog).orElse(null));
  }

  /** The same order joins the examination that is under way. */
  private AdminReply examine(AdminRequest request) {
    Order order = request.body(Order.class);
    Examination examination = examinations.get(order, this::begin);
    try {
      List<Doctor.Report> reports =
          examination.reports().get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
      examinations.asMap().remove(order, examination);
      return AdminReply.json(200, Map.of("catalogs", reports));
    } catch (TimeoutException e) {
      return AdminReply.json(202, Map.of("tables-examined", examination.tables().get()));
    } catch (ExecutionException e) {
      examinations.asMap().remove(order, examination);
      return AdminReply.of(requireNonNull(e.getCause()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new RejectedExecutionException("The server is stopping.", e);
    }
  }

  private Examination begin(Order order) {
    List<String> namespace = order.namespace() == null ? List.of() : order.namespace();
    if (namespace.stream().anyMatch(Objects::isNull)) {
      throw Refusal.badRequest("Cannot use that namespace. Give its levels as strings.");
    }
    String catalog =
        order.catalog() == null && !namespace.isEmpty()
            ? CatalogPort.DEFAULT_CATALOG
            : order.catalog();
    List<String> catalogs = new TableSelection(node, catalog, null).catalogs();
    AtomicInteger tables = new AtomicInteger();
    return new Examination(
        CompletableFuture.supplyAsync(
            () ->
                catalogs.stream()
                    .map(name -> doctor(name).examine(namespace, tables::incrementAndGet))
                    .toList(),
            THREADS),
        tables);
  }

  private Doctor doctor(String catalog) {
    return new Doctor(
        node.catalogs(),
        catalog,
        node.poller().pace(catalog),
        node.directory()::status,
        node.clock());
  }
}
