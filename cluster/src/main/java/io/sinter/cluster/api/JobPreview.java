package io.sinter.cluster.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.api.ErasureReport;
import io.sinter.engine.api.Preview;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.filter.WhereFilter;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.policy.JobRegistry;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.SettingInForce;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a run of one job on one table would do now.
 *
 * @param reason the summary if the run would not act, and otherwise null
 * @param settings what decides the work of a job other than compaction
 * @param expiring the first of the snapshots, described
 * @param where the filter that limits a compaction, if it has one
 * @param erasure what holds deleted rows now; only the preview of an erasure has it
 * @param plan the id by which a run confirms this preview; only jobs that remove something have one
 */
public record JobPreview(
    String catalog,
    List<String> namespace,
    String name,
    RunType type,
    Preview.Verdict verdict,
    @Nullable ReasonCode code,
    @Nullable String reason,
    String summary,
    Map<String, Long> counts,
    long targetFileSize,
    long smallFileSize,
    int groups,
    List<Preview.PartitionWork> partitions,
    List<SettingInForce> settings,
    List<Long> snapshots,
    List<ExpiringSnapshot> expiring,
    List<Integer> schemas,
    List<Integer> specs,
    List<SizedFile> files,
    List<JobPlan.PinUsage> kept,
    List<String> warnings,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String where,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ErasureReport erasure,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String plan) {

  /** A snapshot that would expire. */
  public record ExpiringSnapshot(long snapshotId, Instant time, @Nullable String operation) {}

  /**
   * Previews of several tables, which name no files and no snapshots.
   *
   * @param counts the totals of the tables that have work
   * @param warnings why tables may be missing
   * @param plan the id by which one request confirms the plans of all of them
   */
  public record OfNamespace(
      List<JobPreview> tables,
      Map<String, Long> counts,
      List<String> warnings,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String plan) {
    /** The settings in force in any of the tables, the most common first. */
    @JsonProperty(access = JsonProperty.Access.READ_ONLY)
    public List<SharedSetting> settings() {
      Map<SettingInForce, Integer> uses = new LinkedHashMap<>();
      tables.forEach(table -> table.settings().forEach(one -> uses.merge(one, 1, Integer::sum)));
      return uses.entrySet().stream()
          .map(use -> new SharedSetting(use.getKey(), use.getValue()))
          .sorted(Comparator.comparingInt(SharedSetting::tables).reversed())
          .toList();
    }
  }

  /** A setting, and in how many tables it is in force. */
  public record SharedSetting(@JsonUnwrapped SettingInForce setting, int tables) {}

  /** Those previews, once all tables have been examined. */
  public record Progress(
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable OfNamespace result, long tablesExamined)
      implements SweepProgress<OfNamespace> {}

  public static JobPreview of(
      TableName table,
      RunType type,
      Policy policy,
      JobPlan plan,
      List<ExpiringSnapshot> expiring,
      @Nullable String planId) {
    List<SettingInForce> settings =
        type.isCompaction() ? List.of() : JobRegistry.get(type).settingsInForce(policy);
    return of(table, type, policy, settings, plan, expiring, planId);
  }

  /** Of a table that could not be examined, and whose own settings are therefore unknown. */
  public static JobPreview unexamined(TableName table, RunType type, Policy given, String cause) {
    return of(table, type, given, List.of(), JobPlan.refused(cause), List.of(), null);
  }

  private static JobPreview of(
      TableName table,
      RunType type,
      Policy policy,
      List<SettingInForce> settings,
      JobPlan plan,
      List<ExpiringSnapshot> expiring,
      @Nullable String planId) {
    return new JobPreview(
        table.catalog(),
        table.namespace(),
        table.name(),
        type,
        plan.verdict(),
        plan.code(),
        plan.hasWork() ? null : plan.summary(),
        plan.summary(),
        plan.counts(),
        policy.fileSizes().target(),
        policy.fileSizes().small(),
        plan.groups().size(),
        plan.partitions(),
        settings,
        plan.snapshots(),
        expiring,
        plan.expiring().metadata().schemas(),
        plan.expiring().metadata().specs(),
        plan.files(),
        plan.expiring().kept(),
        plan.warnings(),
        policy.find(WhereFilter.KEY).map(WhereFilter::sql).orElse(null),
        plan.erasure(),
        planId);
  }

  public JobPreview withoutSnapshots() {
    return new JobPreview(
        catalog,
        namespace,
        name,
        type,
        verdict,
        code,
        reason,
        summary,
        counts,
        targetFileSize,
        smallFileSize,
        groups,
        partitions,
        settings,
        List.of(),
        List.of(),
        schemas,
        specs,
        files,
        kept,
        warnings,
        where,
        erasure,
        plan);
  }
}
