package io.sinter.engine.internal.reads;

import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What an engine reported of one scan. It holds no value of the filter.
 *
 * @param filterColumns those by which the filter lets files be skipped, as the engine spelt them
 * @param planning null if the engine did not time it
 */
public record ReportedScan(
    Set<String> filterColumns, long dataFiles, long deleteFiles, @Nullable Duration planning) {}
