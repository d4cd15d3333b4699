package io.sinter.cluster.api;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.catalog.TableName;

/** Why the named table is or is not being maintained. */
public record TableExplanation(
    @JsonUnwrapped TableName table, @JsonUnwrapped Explanation explanation) {}
