package io.sinter.cluster.api;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The health of the selected tables, with the runs, savings and pauses that concern them. */
public record HealthOverview(
    int tables,
    long enabled,
    @Nullable Long averageScore,
    Map<HealthBand, Integer> bands,
    long dataFiles,
    long deleteFiles,
    long totalBytes,
    List<TableInfo> worst,
    RunActivity activity,
    MaintenanceStats.Savings savings,
    List<PauseInfo> pauses,
    List<String> warnings) {}
