package io.sinter.cluster.api;

import io.sinter.cluster.store.Deletions;
import java.util.List;

/** The size of a table's deletion queue, and one page of its files. */
public record DeletionPage(Deletions.Backlog waiting, List<Deletions.Entry> files) {}
