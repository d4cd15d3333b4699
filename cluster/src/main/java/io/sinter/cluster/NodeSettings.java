package io.sinter.cluster;

import java.time.Duration;

/**
 * How a node works.
 *
 * @param slots the runs that it does at one time
 * @param pollInterval the pause between two rounds through a catalog
 * @param pollRate the most listings and table loads a second in such a round
 * @param historyAge how long runs and their logs are kept
 */
public record NodeSettings(int slots, Duration pollInterval, int pollRate, Duration historyAge) {}
