package io.sinter.engine.internal.filter;

import io.sinter.engine.internal.policy.LayoutSetting;
import io.sinter.engine.internal.policy.Units;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.DateUnitExpression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ComparisonOperator;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.LikeExpression;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.schema.Column;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.UnboundTerm;

/** Converts the conditions that Spark can push down to Iceberg, and refuses all others. */
record SqlConditions(Schema schema, SqlConstants constants) {
  private static final Pattern QUOTED_NAME = Pattern.compile("([`\"])(.*?)\\1(?=\\.|$)");
  private static final Map<String, Operation> COMPARISONS =
      Map.of(
          "=", Operation.EQ,
          "!=", Operation.NOT_EQ,
          "<>", Operation.NOT_EQ,
          "<", Operation.LT,
          "<=", Operation.LT_EQ,
          ">", Operation.GT,
          ">=", Operation.GT_EQ);

  /**
   * The rows for which a condition is true, and those for which it is false. In SQL, unlike in
   * Iceberg, a comparison with null is neither.
   */
  private record Truth(Expression isTrue, Expression isFalse) {
    static Truth of(Expression predicate) {
      return new Truth(predicate, predicate.negate());
    }

    static Truth unlessNull(UnboundTerm<Object> term, Expression predicate) {
      Expression known = Expressions.notNull(term);
      return new Truth(
          Expressions.and(known, predicate), Expressions.and(known, predicate.negate()));
    }

    Truth not() {
      return new Truth(/* isTrue= */ isFalse, /* isFalse= */ isTrue);
    }

    Truth and(Truth other) {
      return new Truth(
          Expressions.and(isTrue, other.isTrue), Expressions.or(isFalse, other.isFalse));
    }

    Truth or(Truth other) {
      return not().and(other.not()).not();
    }
  }

  Expression convert(Object node) {
    return truthOf(node).isTrue();
  }

  private Truth truthOf(Object node) {
    if (node instanceof ParenthesedExpressionList<?> brackets && brackets.size() == 1) {
      return truthOf(brackets.get(0));
    } else if (node instanceof AndExpression and) {
      return truthOf(and.getLeftExpression()).and(truthOf(and.getRightExpression()));
    } else if (node instanceof OrExpression or) {
      return truthOf(or.getLeftExpression()).or(truthOf(or.getRightExpression()));
    } else if (node instanceof NotExpression not) {
      return truthOf(not.getExpression()).not();
    } else if (node instanceof BooleanValue value) {
      return Truth.of(value.getValue() ? Expressions.alwaysTrue() : Expressions.alwaysFalse());
    } else if (isColumn(node)) {
      return compare(node, Operation.EQ, new BooleanValue(true));
    } else if (node instanceof IsNullExpression isNull) {
      Truth truth = Truth.of(Expressions.isNull(term(isNull.getLeftExpression())));
      return isNull.isNot() || isNull.isUseNotNull() ? truth.not() : truth;
    } else if (node instanceof Between between && !between.isUsingSymmetric()) {
      Object column = between.getLeftExpression();
      Truth truth =
          compare(column, Operation.GT_EQ, between.getBetweenExpressionStart())
              .and(compare(column, Operation.LT_EQ, between.getBetweenExpressionEnd()));
      return between.isNot() ? truth.not() : truth;
    } else if (node instanceof InExpression in
        && in.getRightExpression() instanceof ParenthesedExpressionList<?> list) {
      UnboundTerm<Object> term = term(in.getLeftExpression());
      List<Object> values = list.stream().map(item -> valueFor(term, item)).toList();
      Truth truth = Truth.unlessNull(term, Expressions.in(term, values));
      return in.isNot() ? truth.not() : truth;
    } else if (node instanceof LikeExpression like) {
      return like.isNot() ? startsWith(like).not() : startsWith(like);
    } else if (node instanceof ComparisonOperator comparison) {
      Operation operation = COMPARISONS.get(comparison.getStringExpression());
      if (operation != null) {
        return compare(comparison.getLeftExpression(), operation, comparison.getRightExpression());
      }
    }
    throw Units.unreadable(
        node.toString(),
        "a condition that can select files",
        "Use a comparison, BETWEEN, IN, IS NULL or LIKE 'prefix%', joined by AND, OR and NOT.");
  }

  private Truth compare(Object left, Operation operation, Object right) {
    if (findTerm(left).isEmpty() && findTerm(right).isPresent()) {
      return compare(right, operation.flipLR(), left);
    }
    UnboundTerm<Object> term = term(left);
    return Truth.unlessNull(
        term, Expressions.predicate(operation, term, List.of(valueFor(term, right))));
  }

  private Truth startsWith(LikeExpression like) {
    if (like.getLikeKeyWord() == LikeExpression.KeyWord.LIKE
        && like.getEscape() == null
        && constants.evaluate(like.getRightExpression()) instanceof String pattern
        && pattern.matches("(?:[^%_\\\\]++|\\\\[%_\\\\])*+%")) {
      UnboundTerm<Object> term = term(like.getLeftExpression());
      String prefix = pattern.substring(0, pattern.length() - 1).replaceAll("\\\\(.)", "$1");
      return Truth.unlessNull(
          term, Expressions.predicate(Operation.STARTS_WITH, term, List.<Object>of(prefix)));
    }
    throw Units.unreadable(
        like.toString(), "a search for a prefix", "Use LIKE 'prefix%', with no other wildcard.");
  }

  private Object valueFor(UnboundTerm<Object> term, Object node) {
    return constants.valueOf(node, term.bind(schema.asStruct(), true).type());
  }

  private UnboundTerm<Object> term(Object node) {
    return findTerm(node)
        .orElseThrow(
            () ->
                Units.unreadable(
                    node.toString(),
                    "a column",
                    "Compare a column itself with a value. Double quotes make text, and `backticks` a name."));
  }

  /** A column, or one of the transforms that Iceberg gives Spark as functions. */
  private Optional<UnboundTerm<Object>> findTerm(Object node) {
    if (isColumn(node)) {
      return Optional.of(Expressions.ref(columnName(node)));
    }
    if (!(node instanceof Function call) || call.getParameters() == null) {
      return Optional.empty();
    }
    List<?> arguments = call.getParameters();
    Object column = arguments.get(arguments.size() - 1);
    List<String> path = call.getMultipartName();
    // Spark's own functions have some of these names, and another meaning.
    if (path.size() < 2
        || !path.get(path.size() - 2).equalsIgnoreCase("system")
        || !isColumn(column)) {
      return Optional.empty();
    }
    String name = columnName(column);
    return Optional.ofNullable(
        switch (Units.normalize(path.get(path.size() - 1)) + "/" + arguments.size()) {
          case "bucket/2" ->
              Expressions.bucket(name, Units.parseCount(arguments.get(0).toString()));
          case "truncate/2" ->
              Expressions.truncate(name, Units.parseCount(arguments.get(0).toString()));
          case "years/1" -> Expressions.year(name);
          case "months/1" -> Expressions.month(name);
          case "days/1" -> Expressions.day(name);
          case "hours/1" -> Expressions.hour(name);
          default -> null;
        });
  }

  /** The parser takes a column that is named day, hour or the like for a unit of time. */
  private static boolean isColumn(Object node) {
    return node instanceof Column || node instanceof DateUnitExpression;
  }

  /** The parser cuts a quoted name at its dots, and puts each piece in double quotes. */
  private static String unquote(String name) {
    return QUOTED_NAME
        .matcher(name)
        .replaceAll(part -> Matcher.quoteReplacement(part.group(2).replace("``", "`")));
  }

  private String columnName(Object node) {
    String name = unquote(node.toString());
    int id =
        LayoutSetting.findColumn(schema, name)
            .orElseThrow(
                () ->
                    Units.unreadable(
                        name,
                        "a column of the table",
                        "Check its spelling, and put text in 'single quotes'."));
    Optional<String> problem = LayoutSetting.whyUnsortable(schema, id);
    if (problem.isPresent()) {
      throw Units.unreadable(
          name, "a column that can select files", "It " + problem.get() + ". Choose another.");
    }
    return schema.findColumnName(id);
  }
}
