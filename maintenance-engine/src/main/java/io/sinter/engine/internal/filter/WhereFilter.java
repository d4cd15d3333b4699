package io.sinter.engine.internal.filter;

import static java.time.ZoneOffset.UTC;

import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKey;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.Units;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.Map;
import java.util.Optional;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.TokenMgrException;
import org.apache.iceberg.Schema;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Binder;
import org.apache.iceberg.expressions.Expression;
import org.jspecify.annotations.Nullable;

/** A condition in Spark's SQL that limits a compaction to the files that may have matching rows. */
public record WhereFilter(String sql) {
  public static final PolicyKey<WhereFilter> KEY =
      PolicyKey.ofRun("where", WhereFilter.class, WhereFilter::parse, null);

  private static final int MAX_LENGTH = 2000;
  private static final int MAX_DEPTH = 20;

  /**
   * The run's filter on a table with this schema, if it has one.
   *
   * @throws IllegalArgumentException if it does not suit the schema
   */
  public static Optional<Expression> of(Policy policy, Schema schema, Instant now) {
    return policy
        .find(KEY)
        .map(filter -> filter.toIceberg(schema, now.atZone(policy.get(PolicyKeys.TIME_ZONE))));
  }

  /** Throws as {@link #of} does, so that a run with a bad filter is never queued. */
  public static void check(Policy policy, Schema schema) {
    policy.find(KEY).ifPresent(filter -> filter.toIceberg(schema, Instant.EPOCH.atZone(UTC)));
  }

  /** Puts a filter that a request gives in a field of its own among the run's settings. */
  public static void addTo(Map<String, String> settings, @Nullable String where) {
    if (where != null && settings.put(KEY.name(), where) != null) {
      throw new IllegalArgumentException("The request has where twice. Remove one.");
    }
  }

  static WhereFilter parse(String text) {
    WhereFilter filter = new WhereFilter(text.strip());
    filter.syntaxTree();
    return filter;
  }

  /** Times without an offset are in the zone of {@code now}. */
  Expression toIceberg(Schema schema, ZonedDateTime now) {
    try {
      Expression converted = new SqlConditions(schema, new SqlConstants(now)).convert(syntaxTree());
      Binder.bind(schema.asStruct(), converted, true);
      return converted;
    } catch (IllegalArgumentException | ValidationException | DateTimeException e) {
      throw new IllegalArgumentException("Cannot use the filter. " + e.getMessage());
    } catch (ArithmeticException e) {
      throw new IllegalArgumentException(
          "Cannot use the filter. A time in it is outside the range of its column's type. Use a nearer one.");
    }
  }

  private net.sf.jsqlparser.expression.Expression syntaxTree() {
    String advice = "Write it as in ts >= '2026-01-05', with `backticks` around an unusual name.";
    if (sql.isEmpty()) {
      throw new IllegalArgumentException("It is empty. Leave it out to compact the whole table.");
    } else if (sql.length() > MAX_LENGTH || SqlText.depth(sql) > MAX_DEPTH) {
      String limits = "a filter of at most %d characters and %d levels of brackets";
      throw Units.unreadable(sql, limits.formatted(MAX_LENGTH, MAX_DEPTH), "Use a simpler one.");
    }
    // Complex parsing takes exponential time, and no filter needs it.
    CCJSqlParser parser =
        CCJSqlParserUtil.newParser(SqlText.forParser(sql))
            .withAllowComplexParsing(false)
            .withBackslashEscapeCharacter(true)
            .withDoubleQuotedStrings(true);
    try {
      net.sf.jsqlparser.expression.Expression tree = parser.Expression();
      if (parser.getToken(1).kind == CCJSqlParserConstants.EOF) {
        return tree;
      }
    } catch (ParseException | TokenMgrException e) {
      // The parser's own message lists its grammar. Where it stopped is of more use.
    }
    String last = parser.getToken(0).image;
    String place = last == null ? "" : "It cannot be read past %s. ".formatted(last);
    throw Units.unreadable(sql, "a condition", place + advice);
  }
}
