package io.sinter.cluster.api;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.internal.cleanup.SnapshotHistory;

/** One page of a table's snapshots, and how many it has in all. */
public record SnapshotPage(
    @JsonUnwrapped TableName table, @JsonUnwrapped SnapshotHistory history, int total) {}
