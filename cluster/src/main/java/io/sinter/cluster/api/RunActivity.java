package io.sinter.cluster.api;

import java.util.List;

/**
 * The runs that have not ended.
 *
 * @param runs the first few of them: the running ones, and then the queue in order
 */
public record RunActivity(long running, long queued, List<RunInfo> runs) {}
