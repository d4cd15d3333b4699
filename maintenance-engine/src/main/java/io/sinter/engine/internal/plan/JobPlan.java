package io.sinter.engine.internal.plan;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.sinter.engine.api.ErasureReport;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.Preview;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.policy.Units;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a job has decided to do: its preview, and the details that a run of it needs.
 *
 * @param rows the rows that retention would remove
 * @param erasure what holds deleted rows now, in the plan of an erasure
 */
public record JobPlan(
    @Nullable ReasonCode code,
    String summary,
    Map<String, Long> counts,
    List<SizedFile> files,
    List<String> warnings,
    Rewrites rewrites,
    Expiring expiring,
    PlannedRemovals.@Nullable Rows rows,
    @Nullable ErasureReport erasure)
    implements Preview {

  /** The work of a compaction. */
  public record Rewrites(List<FileGroup> groups, List<PartitionWork> partitions) {
    public static final Rewrites NONE = new Rewrites(List.of(), List.of());
  }

  /**
   * The work of an expiry.
   *
   * @param refs the aged branches and tags that would go, with their snapshots
   */
  public record Expiring(
      List<Long> snapshots, Map<String, Long> refs, MetadataIds metadata, List<PinUsage> kept) {
    public static final Expiring NONE =
        new Expiring(List.of(), Map.of(), MetadataIds.NONE, List.of());
  }

  /**
   * A tag, marker, hold or unfinished rewrite, with what it keeps beyond age and {@code
   * retain-last}. Two of them can count the same files.
   */
  public record PinUsage(String kind, String name, int snapshots, long bytes) {
    @JsonProperty
    public String summary() {
      return snapshots == 0
          ? "The %s %s keeps only what would not expire yet anyway.".formatted(kind, name)
          : "The %s %s keeps %s (%s) from expiring."
              .formatted(
                  kind, name, Units.plural(snapshots, "old snapshot"), Units.formatSize(bytes));
    }
  }

  public JobPlan(
      @Nullable ReasonCode code,
      String summary,
      Map<String, Long> counts,
      List<SizedFile> files,
      List<String> warnings,
      Rewrites rewrites,
      Expiring expiring,
      PlannedRemovals.@Nullable Rows rows) {
    this(code, summary, counts, files, warnings, rewrites, expiring, rows, null);
  }

  /** A plan that needs no more than these. {@code code} is null if there is work. */
  public JobPlan(
      @Nullable ReasonCode code,
      String summary,
      Map<String, Long> counts,
      List<SizedFile> files,
      List<String> warnings) {
    this(code, summary, counts, files, warnings, Rewrites.NONE, Expiring.NONE, null);
  }

  public static JobPlan noWork(ReasonCode code, String reason) {
    return new JobPlan(code, reason, Map.of(), List.of(), List.of());
  }

  public static JobPlan refused(String reason) {
    return noWork(ReasonCode.REFUSED, reason);
  }

  /** Counts in the order given, from names and numbers in turn. */
  public static Map<String, Long> counts(Object... pairs) {
    Map<String, Long> counts = new LinkedHashMap<>();
    for (int i = 0; i < pairs.length; i += 2) {
      counts.put((String) pairs[i], ((Number) pairs[i + 1]).longValue());
    }
    return counts;
  }

  public boolean hasWork() {
    return code == null;
  }

  public List<FileGroup> groups() {
    return rewrites.groups();
  }

  @Override
  public List<PartitionWork> partitions() {
    return rewrites.partitions();
  }

  @Override
  public List<Long> snapshots() {
    return expiring.snapshots();
  }

  /** How a run ends if its plan has no work. */
  public Outcome outcome() {
    return code == ReasonCode.REFUSED
        ? Outcome.failed(code, summary)
        : Outcome.skipped(requireNonNull(code), summary);
  }

  public JobPlan refuse(String reason) {
    return new JobPlan(
        ReasonCode.REFUSED, reason, counts, files, warnings, rewrites, expiring, rows, erasure);
  }

  /** The plan of a run that would be skipped before it began. It still shows what is at stake. */
  public JobPlan skipped(ReasonCode why, String reason) {
    String text = reason + " A run would be skipped. Apart from that: " + summary;
    List<String> others = warnings.stream().filter(warning -> !warning.endsWith(reason)).toList();
    return new JobPlan(why, text, counts, files, others, rewrites, expiring, rows, erasure);
  }

  public JobPlan withCount(String name, long count) {
    Map<String, Long> all = new LinkedHashMap<>(counts);
    all.put(name, count);
    return new JobPlan(code, summary, all, files, warnings, rewrites, expiring, rows, erasure);
  }

  public JobPlan withErasure(ErasureReport report) {
    return new JobPlan(code, summary, counts, files, warnings, rewrites, expiring, rows, report);
  }

  public JobPlan warn(String warning) {
    List<String> all = Stream.concat(warnings.stream(), Stream.of(warning)).toList();
    return new JobPlan(code, summary, counts, files, all, rewrites, expiring, rows, erasure);
  }

  /** Adds the files that earlier runs queued for deletion, and that this run would delete. */
  public JobPlan withDue(List<SizedFile> due) {
    if (due.isEmpty()) {
      return this;
    }
    Map<String, Long> totals = new LinkedHashMap<>(counts);
    totals.putAll(counts("due-files", due.size(), "due-bytes", Units.totalBytes(due)));
    String text = summary + " Would delete " + Units.describe(due) + " from the deletion queue.";
    List<SizedFile> all = Stream.concat(files.stream(), due.stream()).toList();
    return new JobPlan(null, text, totals, all, warnings, rewrites, expiring, rows, erasure);
  }

  /** Keeps the counts, and names no more than this many files. */
  public JobPlan limitFiles(int limit) {
    List<SizedFile> first = files.stream().limit(limit).toList();
    return new JobPlan(code, summary, counts, first, warnings, rewrites, expiring, rows, erasure);
  }

  /** What a person agrees to by confirming this plan. A refused plan allows nothing. */
  public PlannedRemovals removals() {
    return code == ReasonCode.REFUSED
        ? PlannedRemovals.NONE
        : new PlannedRemovals(
            Set.copyOf(snapshots()),
            expiring.refs(),
            expiring.metadata(),
            FileDigests.of(files.stream().map(SizedFile::location)),
            rows);
  }
}
