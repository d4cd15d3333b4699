package io.sinter.proxy.catalog;

import static java.util.stream.Collectors.joining;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A catalog that the port serves, and what the port has found out about it. */
final class MountedCatalog {
  private static final Logger LOG = LoggerFactory.getLogger(CatalogPort.class);
  private static final int MAX_WAITING_EVENTS = 10_000;

  final String name;
  final UpstreamAddress upstream;
  final CommitHandler handler;
  final CatalogMeters meters;
  final PathPrefixes prefixes = new PathPrefixes();

  private final CatalogObserver observer;
  private final ExecutorService events;
  private final AtomicBoolean failing = new AtomicBoolean();

  MountedCatalog(
      String name,
      UpstreamAddress upstream,
      CatalogObserver observer,
      CommitHandler handler,
      CatalogMeters meters) {
    this.name = name;
    this.upstream = upstream;
    this.observer = observer;
    this.handler = handler;
    this.meters = meters;
    this.events =
        new ThreadPoolExecutor(
            1,
            1,
            0,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(MAX_WAITING_EVENTS),
            new DefaultThreadFactory("sinter-observer", true),
            (event, executor) -> meters.lostEvents.increment());
  }

  /** Never blocks: when the observer is too far behind, the event is left for polling to find. */
  void publishEvent(CatalogEvent event) {
    events.execute(
        () -> {
          try {
            observer.observe(event);
          } catch (RuntimeException e) {
            meters.lostEvents.increment();
            LOG.warn(
                "Cannot process a change in catalog {}, so polling must find it: {}",
                name,
                withoutMessage(e));
          }
        });
  }

  void onHandlerFailure(Throwable cause) {
    meters.handlerFailures.increment();
    LOG.warn(
        "Sinter's own logic failed on a commit to catalog {}: {}", name, withoutMessage(cause));
  }

  /** Logs an outage once, not once for each request. */
  void onUpstreamFailure(UpstreamFault fault) {
    meters.upstreamFailures.increment();
    if (failing.compareAndSet(false, true)) {
      LOG.warn("Catalog {} at {}:{} {}.", name, upstream.host(), upstream.port(), fault.phrase);
    }
  }

  void onUpstreamResponse() {
    if (failing.get() && failing.compareAndSet(true, false)) {
      LOG.info("Catalog {} is reachable again.", name);
    }
  }

  /** Events that are already queued are still delivered. */
  ExecutorService close() {
    events.shutdown();
    meters.remove();
    return events;
  }

  /** A message can quote a request or a reply, and with it a credential. */
  private static String withoutMessage(Throwable cause) {
    return Stream.of(cause.getStackTrace())
        .limit(4)
        .map(frame -> " at " + frame)
        .collect(joining("", cause.getClass().getName(), ""));
  }
}
