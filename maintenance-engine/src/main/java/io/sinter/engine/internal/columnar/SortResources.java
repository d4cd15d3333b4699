package io.sinter.engine.internal.columnar;

import java.nio.file.Path;
import java.util.function.LongConsumer;

/**
 * What one sort works with.
 *
 * @param folder where it spills
 * @param idle to be told now and then, of a sort that spills, how little of {@link
 *     SortMemory#mainBytes} it is using. It may block while other work has the rest
 */
record SortResources(
    SortMemory memory, MergeThreads threads, Path folder, Runnable checkpoint, LongConsumer idle) {}
