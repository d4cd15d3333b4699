package io.sinter.cluster.api;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.internal.cleanup.FileVerification;

/** Whether every file of the named table's snapshots exists. */
public record TableVerification(
    @JsonUnwrapped TableName table, @JsonUnwrapped FileVerification result) {}
