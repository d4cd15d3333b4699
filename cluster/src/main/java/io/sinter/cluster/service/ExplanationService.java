package io.sinter.cluster.service;

import io.sinter.cluster.api.TableExplanation;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.discovery.ReadRecorder;
import io.sinter.cluster.discovery.TableStatus;

/** Says why a table is or is not being maintained. */
public record ExplanationService(
    TableFinder finder, ReadRecorder reads, Explainer.Sources sources) {
  /** Refreshes the table first, so that the answer is of now. */
  public TableExplanation explain(TableName name) {
    TableStatus status = finder.refresh(name);
    reads.save();
    return new TableExplanation(name, Explainer.explain(sources, status));
  }
}
