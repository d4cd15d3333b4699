package io.sinter.cluster.api;

import java.util.List;

/** When each type of run starts next, what is running now, and the state of the cluster. */
public record SchedulerStatus(
    List<Timetable> types,
    RunActivity activity,
    List<PauseInfo> pauses,
    ClusterOverview cluster,
    List<String> warnings) {}
