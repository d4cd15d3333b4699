package io.sinter.cluster.api;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.store.HealthSampleStore;
import java.util.List;

/** A table's health over time and the runs in that time, both with the oldest first. */
public record HealthHistory(
    @JsonUnwrapped TableName table, List<HealthSampleStore.Sample> points, List<RunSummary> runs) {}
