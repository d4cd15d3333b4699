package io.sinter.proxy.catalog;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.util.ArrayList;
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

  private sealed interface Read {
    int bytes();
  }

  private record Load(MountedCatalog mount, String uri, TenantHeaders tenant) implements Read {
    @Override
    public int bytes() {
      return ENTRY_BYTES + uri.length();
    }
  }

  private record Report(
      MountedCatalog mount,
      RestRoute route,
      TenantHeaders tenant,
      Buffer body,
      @Nullable String encoding)
      implements Read {
    @Override
    public int bytes() {
      return ENTRY_BYTES + body.length();
    }
  }

  private final MountedCatalogs mounts;
  private final Queue<Read> waiting = new ConcurrentLinkedQueue<>();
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
            this::deliver, INTERVAL_MILLIS, INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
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
      offer(new Load(call.mount(), call.uri(), TenantHeaders.ofRequest(request.headers())));
    } else if (request.method().equals(HttpMethod.POST) && body.length() > 0) {
      offer(
          new Report(
              call.mount(),
              call.route(),
              TenantHeaders.ofRequest(request.headers()),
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
      waiting.add(read);
    }
  }

  private synchronized void deliver() {
    ReadObserver to = observer;
    if (to == null) {
      return;
    }
    List<Read> reads = new ArrayList<>();
    for (Read read; (read = waiting.poll()) != null; ) {
      reads.add(read);
    }
    Map<Load, Long> loads = new HashMap<>();
    for (Read read : reads) {
      if (read instanceof Report report) {
        tryDeliver(() -> deliver(report, to));
      } else {
        loads.merge((Load) read, 1L, Long::sum);
      }
    }
    loads.forEach((load, times) -> tryDeliver(() -> deliver(load, times, to)));
    waitingBytes.addAndGet(-reads.stream().mapToLong(Read::bytes).sum());
  }

  private void deliver(Load load, long times, ReadObserver to) {
    RestRoute route = RestRoute.ofTableLoad(CatalogRequest.pathOf(load.uri()));
    if (route != null) {
      catalogFor(load.mount(), route, load.tenant())
          .ifPresent(owner -> to.onLoad(owner.name, route.table(owner.prefixes), times));
    }
  }

  private void deliver(Report report, ReadObserver to) {
    RestRoute route = report.route();
    catalogFor(report.mount(), route, report.tenant())
        .ifPresent(
            owner ->
                ScanReportParser.parse(report.body(), report.encoding(), MAX_REPORT_BYTES)
                    .ifPresent(scan -> to.onScan(owner.name, route.table(owner.prefixes), scan)));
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
