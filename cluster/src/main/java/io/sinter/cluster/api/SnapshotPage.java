package io.sinter.cluster.api;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.cleanup.History;

/** One page of a table's snapshots, and how many it has in all. */
public record SnapshotPage(
    @JsonUnwrapped TableName table, @JsonUnwrapped History history, int total) {}
