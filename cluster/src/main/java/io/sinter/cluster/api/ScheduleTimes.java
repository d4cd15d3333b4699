package io.sinter.cluster.api;

import java.time.Instant;
import java.util.List;

/** The next times of a cron expression. */
public record ScheduleTimes(String cron, String timeZone, List<Instant> times) {}
