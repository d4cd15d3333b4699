package io.sinter.proxy.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.sinter.engine.internal.protect.ClientSignal;
import io.sinter.proxy.http.JsonBody;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes table loads and scan reports from the event loops to the observer. It has a queue of its
 * own, so that reads cannot crowd out the events of commits, and empties it at intervals, so that
 * no read pays for waking a thread. What does not fit is not counted.
 */
final class ReadEventQueue implements AutoCloseable {
  static final int MAX_REPORT_BYTES = 256 << 10;

  private static final Logger LOG = LoggerFactory.getLogger(CatalogPort.class);
  private static final long MAX_WAITING_BYTES = 16 << 20;
  private static final int ENTRY_BYTES = 200;
  private static final long INTERVAL_MILLIS = 100;

  /** A load, or a report with its body. Equal loads that wait together are delivered as one. */
  private sealed interface Read {
    int bytes();
  }

  private record Load(MountedCatalog mount, String uri, TenantHeaders tenant, RequestOrigin origin)
      implements Read {
    @Override
    public int bytes() {
      return ENTRY_BYTES + uri.length() + origin.length();
    }
  }

  private record Report(
      MountedCatalog mount,
      RestRoute route,
      TenantHeaders tenant,
      RequestOrigin origin,
      Buffer body,
      @Nullable String encoding)
      implements Read {
    @Override
    public int bytes() {
      return ENTRY_BYTES + body.length() + origin.length();
    }
  }

  /** {@code nanos} is when the last of them was answered. */
  private record Answered(Read read, long times, long nanos) {
    Duration age() {
      return Duration.ofNanos(System.nanoTime() - nanos);
    }
  }

  private final MountedCatalogs mounts;
  private final Queue<Answered> waiting = new ConcurrentLinkedQueue<>();
  private final AtomicLong waitingBytes = new AtomicLong();
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("sinter-reads", true));
  private volatile @Nullable ReadObserver observer;

  ReadEventQueue(MountedCatalogs mounts) {
    this.mounts = mounts;
  }

  void start(ReadObserver wanted) {
    observer = wanted;
    Future<?> unused =
        thread.scheduleWithFixedDelay(
            this::deliverInTurn, INTERVAL_MILLIS, INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
  }

  /**
   * Called on the event loop, for each request whose answer has been written.
   *
   * @param body empty unless it is a report of at most {@link #MAX_REPORT_BYTES}
   */
  void onResponse(CatalogRequest call, Buffer body, int status) {
    if (observer == null || (status / 100 != 2 && status != 304)) {
      return;
    }
    HttpServerRequest request = call.request();
    if (request.method().equals(HttpMethod.GET) && call.uri().contains("/tables/")) {
      offer(
          new Load(
              call.mount(),
              call.uri(),
              TenantHeaders.ofRequest(request.headers()),
              RequestOrigin.of(call)));
    } else if (request.method().equals(HttpMethod.POST) && body.length() > 0) {
      offer(
          new Report(
              call.mount(),
              call.route(),
              TenantHeaders.ofRequest(request.headers()),
              RequestOrigin.of(call),
              body,
              request.getHeader(HttpHeaders.CONTENT_ENCODING)));
    }
  }

  /** Delivers what is waiting. */
  @Override
  public void close() {
    thread.shutdown();
    deliver();
  }

  private void offer(Read read) {
    if (waitingBytes.get() < MAX_WAITING_BYTES) {
      waitingBytes.addAndGet(read.bytes());
      waiting.add(new Answered(read, 1, System.nanoTime()));
    }
  }

  /** Anything that it threw would be the end of all deliveries. */
  private void deliverInTurn() {
    try {
      deliver();
    } catch (RuntimeException | Error e) {
      LOG.warn("Cannot observe some reads: {}", e.getClass().getName());
    }
  }

  private synchronized void deliver() {
    ReadObserver to = observer;
    if (to == null) {
      return;
    }
    List<Answered> reads = new ArrayList<>();
    for (Answered read; (read = waiting.poll()) != null; ) {
      waitingBytes.addAndGet(-read.read().bytes());
      reads.add(read);
    }
    for (Answered answered : withEqualLoadsMerged(reads)) {
      tryDeliver(
          () -> {
            if (answered.read() instanceof Report report) {
              deliver(report, answered.age(), to);
            } else {
              deliver((Load) answered.read(), answered.times(), answered.age(), to);
            }
          });
    }
  }

  /** In the order in which they were answered. */
  private static List<Answered> withEqualLoadsMerged(List<Answered> reads) {
    List<Answered> merged = new ArrayList<>();
    Map<Read, Answered> loads = new HashMap<>();
    for (Answered answered : reads) {
      if (answered.read() instanceof Load load) {
        loads.merge(
            load, answered, (first, next) -> new Answered(load, first.times() + 1, next.nanos()));
      } else {
        merged.add(answered);
      }
    }
    merged.addAll(loads.values());
    merged.sort(Comparator.comparingLong(Answered::nanos));
    return merged;
  }

  private void deliver(Load load, long times, Duration age, ReadObserver to) {
    RestRoute route = RestRoute.ofTableLoad(CatalogRequest.pathOf(load.uri()));
    if (route == null) {
      return;
    }
    catalogFor(load.mount(), route, load.tenant())
        .ifPresent(
            owner -> {
              TableIdentifier table = route.table(owner.prefixes);
              ClientSignal signal = ClientSignals.ofLoad(load.uri(), load.origin());
              to.onSignal(owner.name, table, load.origin().identity(), signal, age);
              to.onLoad(owner.name, table, times);
            });
  }

  private void deliver(Report report, Duration age, ReadObserver to) {
    catalogFor(report.mount(), report.route(), report.tenant())
        .ifPresent(
            owner -> {
              TableIdentifier table = report.route().table(owner.prefixes);
              JsonNode json = parse(report);
              ClientSignals.ofReport(json)
                  .ifPresent(
                      signal ->
                          to.onSignal(owner.name, table, report.origin().identity(), signal, age));
              ScanReportParser.parse(json).ifPresent(scan -> to.onScan(owner.name, table, scan));
            });
  }

  /** A missing node if it is malformed or expands too far. */
  private static JsonNode parse(Report report) {
    try {
      return JsonBody.parse(JsonBody.decode(report.body(), report.encoding(), MAX_REPORT_BYTES));
    } catch (IOException e) {
      return MissingNode.getInstance();
    }
  }

  /** Empty if the table is of a warehouse that Sinter does not maintain. */
  private Optional<MountedCatalog> catalogFor(
      MountedCatalog asked, RestRoute route, TenantHeaders tenant) {
    return Optional.of(mounts.catalogFor(asked, route, tenant))
        .filter(owner -> !owner.prefixes.isOtherWarehouse(route.prefix(), tenant));
  }

  private static void tryDeliver(Runnable delivery) {
    try {
      delivery.run();
    } catch (RuntimeException e) {
      // Its message could quote the request.
      LOG.debug("Cannot count a read: {}", e.getClass().getName());
    }
  }
}
