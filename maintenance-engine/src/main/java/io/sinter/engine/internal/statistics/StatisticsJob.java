package io.sinter.engine.internal.statistics;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.job.Job;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.UnsupportedFeatures;
import io.sinter.engine.internal.policy.JobDescriptor;
import io.sinter.engine.internal.policy.PolicyKey;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.publish.CatalogRejectionException;
import io.sinter.engine.internal.publish.VisibleHistory;
import io.sinter.engine.internal.snapshot.PartitionStatisticsWriter;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionStatisticsFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Gives the head of main a sketch of each column's distinct values, and partition statistics. */
public final class StatisticsJob implements Job {
  private static final String ALL = "*";
  private static final PolicyKey<String> COLUMNS =
      new PolicyKey<>("statistics.columns", String.class, String::strip, ALL);

  /** How much too high a scheduled run lets an estimate be, for the rows that were removed. */
  private static final double MAX_DRIFT = 0.01;

  private static final Set<Type.TypeID> WITHOUT_SKETCH =
      Set.of(Type.TypeID.UNKNOWN, Type.TypeID.GEOMETRY, Type.TypeID.GEOGRAPHY);

  /** {@code sketches} is null if there is no work. */
  private record Plan(JobPlan preview, @Nullable SketchPlan sketches, boolean countsPartitions) {
    static Plan none(JobPlan why) {
      return new Plan(why, null, false);
    }
  }

  @Override
  public JobDescriptor descriptor() {
    return new JobDescriptor(
        RunType.STATISTICS,
        "Statistics",
        "Compute statistics",
        "Estimates each column's distinct values, and counts each partition's rows and files, for query planners. It changes no data.",
        Set.of(),
        false,
        "45 1 * * *",
        List.of(COLUMNS),
        List.of(
            new JobDescriptor.Input(
                COLUMNS.name(), "Columns", "Names with commas between them, or * for all")));
  }

  @Override
  public JobPlan plan(JobContext context) {
    return planWork(context).preview();
  }

  @Override
  public Optional<JobPlan> findObstacle(JobContext context) {
    FrozenTable table = FrozenTable.of(context.table());
    Optional<String> unwritable = UnsupportedFeatures.whyNotWritable(table);
    if (unwritable.isPresent()) {
      return Optional.of(JobPlan.noWork(ReasonCode.UNSUPPORTED, unwritable.get()));
    }
    try {
      columns(table.schema(), context.request().policy().get(COLUMNS));
      return Optional.empty();
    } catch (IllegalArgumentException e) {
      return Optional.of(JobPlan.refused(requireNonNull(e.getMessage())));
    }
  }

  @Override
  public Outcome run(JobContext context) {
    Plan plan = planWork(context);
    SketchPlan sketches = plan.sketches();
    if (sketches == null) {
      return plan.preview().outcome();
    }
    plan.preview().warnings().forEach(context.progress()::log);
    SnapshotFiles head = sketches.head();
    long snapshotId = requireNonNull(head.snapshot()).snapshotId();
    OutputFiles outputs =
        new OutputFiles(head.table(), context.runContext().journal()::recordNewFile);
    SketchFileWriter writer = new SketchFileWriter(context, sketches);
    StatisticsFile columns = sketches.isCurrent() ? null : writer.write(outputs);
    PartitionStatisticsFile partitions =
        plan.countsPartitions()
            ? PartitionStatisticsWriter.write(head, outputs, context.runContext().ownership())
            : null;
    boolean landed;
    try {
      landed = new StatisticsCommit(snapshotId, columns, partitions).send(context);
    } catch (CatalogRejectionException e) {
      // Some catalogs, such as SeaweedFS, know only the older kind.
      if (partitions == null) {
        throw e;
      } else if (columns == null) {
        return Outcome.skipped(ReasonCode.CATALOG_REFUSED, Causes.describe(e));
      }
      context.progress().log("Leaving out the partition statistics. " + Causes.describe(e));
      landed = new StatisticsCommit(snapshotId, columns, null).send(context);
    }
    if (!landed) {
      return Outcome.skipped(
          ReasonCode.CONFLICT,
          "The catalog no longer shows the snapshot that the statistics are for. The next run tries again.");
    }
    context.progress().log("Set the statistics of snapshot " + snapshotId + ".");
    int sketched = columns == null ? 0 : columns.blobMetadata().size();
    return Outcome.success(JobPlan.counts("columns", sketched, "rows-read", writer.rowsRead()));
  }

  private Plan planWork(JobContext context) {
    SnapshotFiles head = context.refresh();
    FrozenTable table = head.table();
    Snapshot snapshot = head.snapshot();
    Optional<JobPlan> obstacle = findObstacle(context);
    if (obstacle.isPresent()) {
      return Plan.none(obstacle.get());
    } else if (snapshot == null) {
      return Plan.none(JobPlan.noWork(ReasonCode.NO_WORK, "The table has no snapshot."));
    }
    List<Types.NestedField> columns =
        columns(table.schema(), context.request().policy().get(COLUMNS));
    // The hash of a value that is to be erased must not be handed on.
    boolean exact =
        context.request().manual()
            || context.request().policy().find(PolicyKeys.ERASE_WITHIN).isPresent();
    SketchPlan sketches =
        SketchPlan.of(head, columns, exact ? 0 : MAX_DRIFT, context.progress()::checkpoint);
    // Nessie shows the file of an earlier snapshot as the head's.
    boolean countsPartitions =
        PartitionStatisticsWriter.appliesTo(table)
            && (PartitionStatisticsWriter.fileOf(table, snapshot.snapshotId())
                    .filter(file -> SketchPlan.isStored(table, file.path(), file.fileSizeInBytes()))
                    .filter(
                        file ->
                            !exact
                                || !PartitionStatisticsWriter.mayListRemovedPartitions(
                                    table, file, context.runContext().ownership()))
                    .isEmpty()
                || (!sketches.isCurrent() && VisibleHistory.of(table) == VisibleHistory.HEAD_ONLY));
    if (sketches.isCurrent() && !countsPartitions) {
      return Plan.none(JobPlan.noWork(ReasonCode.NO_WORK, "The statistics are up to date."));
    }
    return new Plan(preview(sketches, columns, countsPartitions), sketches, countsPartitions);
  }

  /** In the order of the schema. */
  private static List<Types.NestedField> columns(Schema schema, String names) {
    List<Types.NestedField> possible =
        schema.columns().stream()
            .filter(column -> column.type().isPrimitiveType())
            .filter(column -> !WITHOUT_SKETCH.contains(column.type().typeId()))
            .toList();
    if (names.equals(ALL)) {
      return possible;
    }
    List<String> wanted = Stream.of(names.split(",", -1)).map(String::strip).toList();
    for (String name : wanted) {
      if (possible.stream().noneMatch(column -> column.name().equals(name))) {
        throw new IllegalArgumentException(
            "%s names '%s', which is not a top-level column with a primitive type. Correct it, or set it to %s for all of them."
                .formatted(COLUMNS.property(), name, ALL));
      }
    }
    return possible.stream().filter(column -> wanted.contains(column.name())).toList();
  }

  private static JobPlan preview(
      SketchPlan plan, List<Types.NestedField> columns, boolean countsPartitions) {
    List<String> steps = new ArrayList<>();
    SketchPlan.Volume read = new SketchPlan.Volume(0, 0, 0);
    SketchPlan.Extension extension = plan.extension();
    if (extension != null && !plan.isCurrent()) {
      read = extension.added();
      steps.add(
          "extend the sketches of %s with what was added, %s"
              .formatted(Units.plural(extension.columns().size(), "column"), describe(read)));
    }
    if (!plan.fresh().isEmpty()) {
      read = plan.live();
      steps.add(
          "sketch %s from the whole table, %s"
              .formatted(Units.plural(plan.fresh().size(), "column"), describe(read)));
    }
    if (countsPartitions) {
      steps.add("write partition statistics");
    }
    Map<String, Long> counts =
        JobPlan.counts(
            "columns",
            plan.isCurrent() ? 0 : columns.size(),
            "files-read",
            read.files(),
            "bytes-read",
            read.bytes(),
            "rows-read",
            read.rows());
    return new JobPlan(
        null,
        "Would " + String.join(", and ", steps) + ".",
        counts,
        List.of(),
        plan.isCurrent() ? List.of() : describeReplaced(plan.head(), columns));
  }

  private static String describe(SketchPlan.Volume files) {
    return Units.plural(files.files(), "file") + " (" + Units.formatSize(files.bytes()) + ")";
  }

  /** A snapshot has one statistics file. */
  private static List<String> describeReplaced(
      SnapshotFiles head, List<Types.NestedField> columns) {
    long snapshotId = requireNonNull(head.snapshot()).snapshotId();
    long lost =
        head.table().statisticsFiles().stream()
            .filter(file -> file.snapshotId() == snapshotId)
            .flatMap(file -> file.blobMetadata().stream())
            .filter(
                blob ->
                    columns.stream()
                        .noneMatch(one -> ColumnSketch.isSketchOf(one, blob.type(), blob.fields())))
            .count();
    return lost == 0
        ? List.of()
        : List.of(
            "The new statistics file replaces the snapshot's present one, which has %s of other columns or kinds."
                .formatted(Units.plural(lost, "blob")));
  }
}
