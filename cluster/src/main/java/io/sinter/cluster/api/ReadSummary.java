package io.sinter.cluster.api;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.internal.reads.FilterColumn;
import io.sinter.engine.internal.reads.ReadActivity;
import io.sinter.engine.internal.reads.Rounding;
import java.util.List;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/** A table's recent reads, as rates and means. A mean is null where no report gives it. */
public record ReadSummary(
    @JsonUnwrapped TableName table,
    double loadsPerDay,
    double scansPerDay,
    @Nullable Double filesPerScan,
    @Nullable Double deleteFilesPerScan,
    @Nullable Double planningMillis,
    List<FilterColumn> filterColumns) {
  public static ReadSummary of(TableName table, ReadActivity reads, Schema schema) {
    ReadActivity.Sums all = reads.all();
    return new ReadSummary(
        table,
        Rounding.rounded(reads.perDay(reads.loads())),
        Rounding.rounded(reads.perDay(all.scans())),
        Rounding.mean(all.dataFiles(), all.scans()),
        Rounding.mean(all.deleteFiles(), all.scans()),
        Rounding.mean(all.planningMillis(), all.timed()),
        FilterColumn.of(reads, schema));
  }
}
