package io.sinter.cluster.api;

import io.sinter.cluster.insight.Band;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The health of the selected tables, with the runs, savings and pauses that concern them. */
public record HealthOverview(
    int tables,
    long enabled,
    @Nullable Long averageScore,
    Map<Band, Integer> bands,
    long dataFiles,
    long deleteFiles,
    long totalBytes,
    List<TableInfo> worst,
    Activity activity,
    Stats.Savings savings,
    List<PauseInfo> pauses,
    List<String> warnings) {}
