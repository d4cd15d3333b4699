package io.sinter.cluster.api;

import java.time.Instant;
import java.util.List;

/**
 * The next times of a cron expression.
 *
 * @param offsets the zone's offset at each of the times, such as {@code +05:30}
 */
public record ScheduleTimes(
    String cron, String timeZone, List<Instant> times, List<String> offsets) {}
