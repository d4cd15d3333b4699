package io.sinter.cluster.doctor;

import io.sinter.engine.internal.policy.Units;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.rest.ErrorHandlers;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.ResourcePaths;
import org.apache.iceberg.rest.auth.AuthSession;
import org.apache.iceberg.rest.responses.ConfigResponse;

/** Compares this machine's clock with those that stamp the files and snapshots whose age counts. */
final class ClockSkewCheck {
  private static final String CLOCK = "clock";

  /** The others tell the time in whole seconds. */
  private static final Duration NOTICEABLE = Duration.ofSeconds(5);

  /** Iceberg refuses a snapshot that seems this much older than the one before it. */
  private static final Duration HARMFUL = Duration.ofMinutes(1);

  private final Clock clock;
  private final Map<String, Duration> leads = new LinkedHashMap<>();

  ClockSkewCheck(Clock clock) {
    this.clock = clock;
  }

  Instant now() {
    return clock.instant();
  }

  /** Notes a time that another clock told at some moment between {@code asked} and now. */
  void compare(String whose, Instant asked, Instant told) {
    Instant now = now();
    Instant own = told.isBefore(asked) ? asked : told.isAfter(now) ? now : told;
    leads.put(whose, Duration.between(told, own));
  }

  /** Any answer has a date, so the question goes without Sinter's identity. */
  void compareWithCatalog(Map<String, String> properties) {
    Instant asked = now();
    try (RESTClient http =
        HTTPClient.builder(properties)
            .uri(properties.get(CatalogProperties.URI))
            .withAuthSession(AuthSession.EMPTY)
            .build()) {
      http.get(
          ResourcePaths.config(),
          Map.of(),
          ConfigResponse.class,
          Map.of(),
          ErrorHandlers.defaultErrorHandler(),
          headers -> readDate(asked, headers));
    } catch (IOException | RuntimeException e) {
      // A refusal has given its date already, and without one there is only less to compare.
    }
  }

  DoctorCheck check() {
    if (leads.isEmpty()) {
      return DoctorCheck.skipped(CLOCK, "Neither the catalog nor storage reported its time.");
    }
    Map.Entry<String, Duration> worst =
        Collections.max(leads.entrySet(), Comparator.comparing(lead -> lead.getValue().abs()));
    Duration gap = worst.getValue().abs();
    if (gap.compareTo(NOTICEABLE) < 0) {
      return DoctorCheck.ok(CLOCK, "It agrees with " + String.join(" and ", leads.keySet()) + ".");
    }
    return new DoctorCheck(
        CLOCK,
        gap.compareTo(HARMFUL) < 0 ? DoctorCheck.Status.WARNING : DoctorCheck.Status.FAILED,
        "Sinter's clock is %s %s %s. Commits and file ages depend on the clocks, so synchronise them."
            .formatted(
                Units.formatDuration(gap),
                worst.getValue().isNegative() ? "behind" : "ahead of",
                worst.getKey()));
  }

  private void readDate(Instant asked, Map<String, String> headers) {
    headers.forEach(
        (name, value) -> {
          if (name.equalsIgnoreCase("Date")) {
            ZonedDateTime told = ZonedDateTime.parse(value, DateTimeFormatter.RFC_1123_DATE_TIME);
            compare("the catalog", asked, told.toInstant());
          }
        });
  }
}
