package io.sinter.cluster.gate;

/**
 * What has happened at a table's gate over its lifetime.
 *
 * @param heldMillis the time that clients waited for the gate and for piggyback commits
 * @param rebaseMillis the time from a refusal to the answer that took its place
 */
public record ProtectionCounts(
    long commitsRebased,
    long commitsFoundLanded,
    long commitsRefused,
    long commitsUnchecked,
    long conflictsFromMaintenance,
    long rides,
    long deletesCarriedOver,
    long heldMillis,
    long rebaseMillis) {}
