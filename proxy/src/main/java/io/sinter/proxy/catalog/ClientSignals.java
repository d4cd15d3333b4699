package io.sinter.proxy.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.engine.internal.protect.ClientSignal;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.EnvironmentContext;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.metrics.CommitMetricsResult;

/** Reads what a load or a metrics report gives away of its client's statement. */
final class ClientSignals {
  private ClientSignals() {}

  /** Java's client says which snapshots it wants when it loads a table, and not to refresh it. */
  static ClientSignal ofLoad(String uri, RequestOrigin origin) {
    return origin.isJavaClient() && !uri.contains("snapshots=")
        ? new ClientSignal.Refresh()
        : new ClientSignal.Load();
  }

  static Optional<ClientSignal> ofReport(JsonNode report) {
    String type = report.path("report-type").asText();
    JsonNode environment = report.path("metadata");
    String appId = environment.path(CatalogProperties.APP_ID).textValue();
    if (type.equals("scan-report") && locatesRows(report.path("projected-field-ids"))) {
      return Optional.of(new ClientSignal.RowLevelScan(appId));
    } else if (type.equals("commit-report") && changesRows(report.path("metrics"))) {
      return Optional.of(
          new ClientSignal.RowLevelSnapshot(appId, report.path("snapshot-id").asLong()));
    }
    return environment.has(EnvironmentContext.ENGINE_NAME)
        ? Optional.of(new ClientSignal.OtherReport())
        : Optional.empty();
  }

  /**
   * To change rows, Spark reads each one's file together with its position or its columns. A query
   * of the file alone only counts or lists files.
   */
  private static boolean locatesRows(JsonNode projectedIds) {
    Set<Integer> ids = projectedIds.valueStream().map(JsonNode::asInt).collect(Collectors.toSet());
    return ids.contains(MetadataColumns.FILE_PATH.fieldId()) && ids.size() > 1;
  }

  /** The position deletes of an upsert are for its own new files. */
  private static boolean changesRows(JsonNode metrics) {
    return counts(metrics, CommitMetricsResult.REMOVED_DATA_FILES)
        || (counts(metrics, CommitMetricsResult.ADDED_DELETE_FILES)
            && !counts(metrics, CommitMetricsResult.ADDED_EQ_DELETE_FILES));
  }

  private static boolean counts(JsonNode metrics, String name) {
    return metrics.path(name).path("value").asLong() > 0;
  }
}
