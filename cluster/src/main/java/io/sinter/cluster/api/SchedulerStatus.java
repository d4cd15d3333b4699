package io.sinter.cluster.api;

import io.sinter.cluster.insight.Timetable;
import java.util.List;

/** When each type of run starts next, what is running now, and the state of the cluster. */
public record SchedulerStatus(
    List<Timetable> types,
    Activity activity,
    List<PauseInfo> pauses,
    Overview cluster,
    List<String> warnings) {}
