package io.sinter.cluster.api;

import io.sinter.cluster.store.DeletionStore;
import java.util.List;

/** The size of a table's deletion queue, and one page of its files. */
public record DeletionPage(DeletionStore.Backlog waiting, List<DeletionStore.Entry> files) {}
