package io.sinter.proxy.catalog;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One catalog's metrics. No label holds anything that a client chose. */
final class CatalogMeters {
  static final String PREFIX = "sinter.proxy.";

  private static final int STATUS_CLASSES = 5;

  final Counter upstreamFailures;
  final Counter unknownOutcomes;
  final Counter unreadCommits;
  final Counter handlerFailures;
  final Counter lostEvents;

  private final MeterRegistry registry;
  private final Tags catalog;
  private final AtomicReferenceArray<@Nullable Timer> requests =
      new AtomicReferenceArray<>(RestRoute.Kind.values().length * STATUS_CLASSES);

  CatalogMeters(MeterRegistry registry, String name) {
    this.registry = registry;
    this.catalog = Tags.of("catalog", name);
    upstreamFailures = counter("upstream.failures", "Requests that got no complete reply");
    unknownOutcomes = counter("commits.unknown", "Commits whose outcome is unknown");
    unreadCommits = counter("commits.unread", "Commits whose table could not be identified");
    handlerFailures = counter("handler.failures", "Commits on which Sinter's own logic failed");
    lostEvents = counter("events.lost", "Change events dropped, which polling finds");
  }

  @SuppressWarnings("EnumOrdinal") // An array keeps tags and look-ups off the path of reads.
  void recordResponse(RestRoute.Kind route, int status, long nanos) {
    int statusClass = Math.max(1, Math.min(status / 100, STATUS_CLASSES));
    int slot = route.ordinal() * STATUS_CLASSES + statusClass - 1;
    Timer timer = requests.get(slot);
    if (timer == null) {
      timer =
          Timer.builder(PREFIX + "requests")
              .description("Requests answered on the catalog port")
              .tags(catalog)
              .tag("route", route.name().toLowerCase(Locale.ROOT).replace('_', '-'))
              .tag("status", statusClass + "xx")
              .register(registry);
      requests.set(slot, timer);
    }
    timer.record(nanos, TimeUnit.NANOSECONDS);
  }

  void remove() {
    registry.find(PREFIX + "requests").tags(catalog).meters().forEach(registry::remove);
    Stream.of(upstreamFailures, unknownOutcomes, unreadCommits, handlerFailures, lostEvents)
        .forEach(registry::remove);
  }

  private Counter counter(String name, String description) {
    return Counter.builder(PREFIX + name).description(description).tags(catalog).register(registry);
  }
}
