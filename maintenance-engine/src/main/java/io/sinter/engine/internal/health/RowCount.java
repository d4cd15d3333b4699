package io.sinter.engine.internal.health;

import org.jspecify.annotations.Nullable;

/**
 * The rows of a snapshot.
 *
 * @param stored the rows in its data files, the deleted ones too
 * @param live the rows that a scan returns; null if only a scan could tell
 * @param liveAtMost the stored rows less those that are known to be deleted
 */
public record RowCount(long stored, @Nullable Long live, long liveAtMost) {}
