package io.sinter.engine.internal.cleanup;

import io.sinter.engine.internal.columnar.ColumnScan;
import io.sinter.engine.internal.deletes.KeyBlock;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.plan.PlannedRemovals;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.FrozenTable;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongPredicate;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.expressions.Projections;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The start of the first day that is kept, as a value of the retention column. */
final class RetentionCutoff {
  /** Where a file's rows lie, going by its manifest entry alone. */
  enum RowAges {
    ALL_OLD,
    NONE_OLD,
    UNKNOWN
  }

  private final FrozenTable table;
  private final String column;
  private final Types.NestedField field;
  private final Instant now;
  private final ZonedDateTime start;
  private final long limit;
  private final Expression old;
  private final ColumnScan scan;

  /** Imports set a name mapping, and copy a footer's statistics whether or not they are right. */
  private final boolean mayHaveImports;

  private final Map<Integer, Evaluator> someOld = new HashMap<>();

  /** Throws {@link IllegalArgumentException}, with the way out, if the column will not do. */
  RetentionCutoff(FrozenTable table, Policy policy, Instant now) {
    ZoneId zone = policy.get(PolicyKeys.TIME_ZONE);
    this.table = table;
    this.now = now;
    this.field = findColumn(table.schema(), policy.get(RetentionJob.COLUMN));
    this.column = table.schema().findColumnName(field.fieldId());
    this.scan = scanOf(table, field.fieldId());
    this.mayHaveImports = table.properties().containsKey(TableProperties.DEFAULT_NAME_MAPPING);
    this.start =
        LocalDate.ofInstant(now, zone)
            .minusDays(policy.get(RetentionJob.KEEP).toDays())
            .atStartOfDay(zone);
    Type type = field.type();
    Object literal =
        switch (type.typeId()) {
          case DATE -> start.toLocalDate().toString();
          case TIMESTAMP, TIMESTAMP_NANO ->
              (type instanceof Types.TimestampType micros
                      ? micros.shouldAdjustToUTC()
                      : ((Types.TimestampNanoType) type).shouldAdjustToUTC())
                  ? start.toInstant().toString()
                  : start.toLocalDate().atStartOfDay().toString();
          case INTEGER, LONG -> epochUnit(policy);
          default ->
              throw new IllegalArgumentException(
                  "The column %s has the type %s. Name a date, timestamp or epoch column."
                      .formatted(column, type));
        };
    this.limit =
        literal instanceof Long number
            ? number
            : ((Number) Literal.of((String) literal).to(type).value()).longValue();
    // Iceberg's evaluator sorts null before every value.
    this.old = Expressions.and(Expressions.notNull(column), Expressions.lessThan(column, literal));
  }

  /** The message that the constructor would throw. */
  static Optional<String> whyUnusable(FrozenTable table, Policy policy, Instant now) {
    try {
      RetentionCutoff unused = new RetentionCutoff(table, policy, now);
      return Optional.empty();
    } catch (IllegalArgumentException e) {
      return Optional.of(Causes.describe(e));
    }
  }

  RowAges classify(ContentFile<?> file) {

    Long lower = boundOf(file.lowerBounds());
    Long upper = boundOf(file.upperBounds());
    Long nulls = countOf(file.nullValueCounts());
    if (isInYoungPartition(file)
        || (lower != null && lower >= limit && !mayBeInAnotherUnit(lower))
        || (nulls != null && nulls == file.recordCount())) {
      return RowAges.NONE_OLD;
    }
    // An old partition proves nothing: an import puts a file there by its bounds, whatever its
    // nulls.
    // A count of nulls that is missing is not a count of zero, and ORC's leaves out null structs.
    return !mayHaveImports
            && lower != null
            && upper != null
            && lower >= 0
            && lower <= upper
            && upper < limit
            && !mayBeInAnotherUnit(upper)
            && Objects.equals(nulls, 0L)
            && Objects.equals(countOf(file.valueCounts()), file.recordCount())
        ? RowAges.ALL_OLD
        : RowAges.UNKNOWN;
  }

  /** An import gives a file a null partition when its footer has no bounds, whatever its rows. */
  private boolean isInYoungPartition(ContentFile<?> file) {
    PartitionSpec spec = table.spec(file.specId());
    return !(mayHaveImports && PartitionId.of(file).values().contains(null))
        && !someOld
            .computeIfAbsent(
                file.specId(),
                id -> new Evaluator(spec.partitionType(), Projections.inclusive(spec).project(old)))
            .eval(file.partition());
  }

  /** Reads the column, and gives the positions of the old rows. */
  RoaringBitmap oldRows(DataFile file) {
    return readPositions(scan, file, value -> value < limit);
  }

  /** Reads the column, and gives the positions of the rows that are neither old nor null. */
  RoaringBitmap youngRows(DataFile file) {
    return readPositions(scan, file, value -> value >= limit);
  }

  static ColumnScan scanOf(FrozenTable table, int fieldId) {
    return new ColumnScan(table, TypeUtil.select(table.schema(), Set.of(fieldId)));
  }

  static RoaringBitmap readPositions(ColumnScan scan, DataFile file, LongPredicate wanted) {
    RoaringBitmap positions = new RoaringBitmap();
    AtomicInteger rows = new AtomicInteger();
    scan.read(
        file,
        block -> {
          KeyBlock.Column values = block.column(0);
          int first = rows.getAndAdd(block.rows());
          for (int row = 0; row < block.rows(); row++) {
            if (!values.isNull(row) && wanted.test(values.number(row))) {
              positions.add(first + row);
            }
          }
        });
    return positions;
  }

  /** This cut-off as a plan keeps it, for that many rows. */
  PlannedRemovals.Rows toPlanRows(long rows) {
    return new PlannedRemovals.Rows(rows, now, field.fieldId(), limit, toString());
  }

  boolean matches(PlannedRemovals.Rows rows) {
    return rows.fieldId() == field.fieldId() && rows.limit() == limit;
  }

  /** Such as "ts before 2026-01-31 (UTC)". */
  @Override
  public String toString() {
    return column + " before " + start.toLocalDate() + " (" + start.getZone() + ")";
  }

  /**
   * Iceberg imports the bounds of a Parquet file as they are. Those of timestamps in a coarser unit
   * than the column's then read as a thousandth of their value or less, which is in 1970. Those in
   * a finer unit read as a thousand times their value.
   */
  private boolean mayBeInAnotherUnit(long bound) {
    return isTimestamp() && bound >= 0 && (bound < limit / 100 || bound / 100 > limit);
  }

  private boolean isTimestamp() {
    return field.type().typeId() == Type.TypeID.TIMESTAMP
        || field.type().typeId() == Type.TypeID.TIMESTAMP_NANO;
  }

  private @Nullable Long countOf(@Nullable Map<Integer, Long> counts) {
    return counts == null ? null : counts.get(field.fieldId());
  }

  private @Nullable Long boundOf(@Nullable Map<Integer, ByteBuffer> bounds) {
    ByteBuffer bytes = bounds == null ? null : bounds.get(field.fieldId());
    // A date that was promoted to a timestamp has left bounds in days.
    if (bytes == null || (bytes.remaining() < Long.BYTES && isTimestamp())) {
      return null;
    }
    return Conversions.<Number>fromByteBuffer(field.type(), bytes).longValue();
  }

  private long epochUnit(Policy policy) {
    TimeUnit unit =
        policy
            .find(RetentionJob.EPOCH_UNIT)
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "The column %s holds numbers, and Sinter does not guess their unit, because a wrong guess could delete every row. If they are epoch times, set %s to seconds, millis, micros or nanos."
                            .formatted(column, RetentionJob.EPOCH_UNIT.property())));
    if (field.type().typeId() == Type.TypeID.INTEGER && unit != TimeUnit.SECONDS) {
      throw new IllegalArgumentException(
          "The column %s is an int, which can hold epoch times only in seconds.".formatted(column));
    }
    return unit.convert(start.toEpochSecond(), TimeUnit.SECONDS);
  }

  private static Types.NestedField findColumn(Schema schema, String name) {
    Map<String, Integer> ids = TypeUtil.indexByName(schema.asStruct());
    List<String> matches =
        ids.containsKey(name)
            ? List.of(name)
            : ids.keySet().stream().filter(name::equalsIgnoreCase).sorted().toList();
    if (matches.size() != 1) {
      List<String> all = schema.columns().stream().map(Types.NestedField::name).toList();
      throw new IllegalArgumentException(
          matches.isEmpty()
              ? "The table has no column %s. It has %s.".formatted(name, String.join(", ", all))
              : "The column %s could be %s. Give its exact name."
                  .formatted(name, String.join(" or ", matches)));
    }
    Types.NestedField field = schema.findField(matches.get(0));
    if (schema.accessorForField(field.fieldId()) == null) {
      throw new IllegalArgumentException(
          "The column %s is inside a list or a map, so a row can have many values in it. Choose another column."
              .formatted(name));
    }
    return field;
  }
}
