package io.sinter.engine.internal.filter;

import io.sinter.engine.internal.policy.Units;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.DateTimeLiteralExpression;
import net.sf.jsqlparser.expression.DoubleValue;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.IntervalExpression;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.operators.arithmetic.Addition;
import net.sf.jsqlparser.expression.operators.arithmetic.Subtraction;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Evaluates the constants of a filter. Times without an offset are in the zone of {@code now}. */
record SqlConstants(ZonedDateTime now) {
  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .appendPattern("[[ ]['T']")
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .appendPattern("[[ ][VV][X]]]")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  /** The constant, as Iceberg takes it for a column of this type. Nothing is rounded. */
  Object valueOf(Object node, Type type) {
    Object value = evaluate(node);
    try {
      return switch (type.typeId()) {
        case BOOLEAN -> (Boolean) value;
        case INTEGER, LONG -> number(value).longValueExact();
        case FLOAT, DOUBLE -> number(value).doubleValue();
        case DECIMAL -> number(value).setScale(((Types.DecimalType) type).scale());
        case STRING -> (String) value;
        case UUID -> UUID.fromString((String) value);
        case TIME -> LocalTime.parse((String) value).toString();
        case DATE -> date(value).toString();
        case TIMESTAMP, TIMESTAMP_NANO ->
            type.equals(Types.TimestampType.withZone())
                    || type.equals(Types.TimestampNanoType.withZone())
                ? time(value).toInstant().toString()
                : wallClock(node).toString();
        default -> throw new IllegalArgumentException();
      };
    } catch (ArithmeticException
        | ClassCastException
        | DateTimeException
        | IllegalArgumentException e) {
      throw Units.unreadable(
          node.toString(),
          "a value of the column's type, " + type,
          "Write values as in 42, 'text', '2026-01-05' or '2026-01-05 08:00:00'.");
    }
  }

  /** A String, BigDecimal, Boolean, LocalDate or ZonedDateTime. */
  Object evaluate(Object node) {
    if (node instanceof StringValue text) {
      return unescape(text);
    } else if (node instanceof BooleanValue flag) {
      return flag.getValue();
    } else if (isNumber(node)) {
      return new BigDecimal(node.toString());
    } else if (node instanceof ParenthesedExpressionList<?> brackets && brackets.size() == 1) {
      return evaluate(brackets.get(0));
    } else if (node instanceof DateTimeLiteralExpression typed) {
      return cast(node, typed.getValue().replaceAll("^.|.$", ""), typed.getType().name());
    } else if (node instanceof CastExpression cast) {
      return cast(node, evaluate(cast.getLeftExpression()), cast.getColDataType().toString());
    } else if (node instanceof Addition sum) {
      return shift(sum.getLeftExpression(), sum.getRightExpression(), 1);
    } else if (node instanceof Subtraction difference) {
      return shift(difference.getLeftExpression(), difference.getRightExpression(), -1);
    } else if (node instanceof Function call
        && call.getName().matches("(?i)date_(add|sub)")
        && call.getParameters() != null
        && call.getParameters().size() == 2) {
      int sign = call.getName().equalsIgnoreCase("date_add") ? 1 : -1;
      return time(shift(call.getParameters().get(0), call.getParameters().get(1), sign))
          .toLocalDate();
    } else if (node instanceof Function call
        && call.getName().matches("(?i)(to_)?(date|timestamp)")
        && call.getParameters() != null
        && call.getParameters().size() == 1) {
      String type = call.getName().replaceFirst("(?i)to_", "");
      return cast(node, evaluate(call.getParameters().get(0)), type);
    }
    return switch (Units.normalize(node.toString())) {
      case "current_date", "current_date()" -> now.toLocalDate();
      case "current_timestamp", "current_timestamp()", "now()" -> now;
      case "null" -> throw new IllegalArgumentException("Nothing equals NULL. Use IS NULL.");
      default -> throw notAConstant(node);
    };
  }

  /** By Spark's rules, which keep the backslash before a wildcard of LIKE. */
  private static String unescape(StringValue text) {
    if ("r".equalsIgnoreCase(text.getPrefix())) {
      return text.getValue();
    }
    String quote = text.getQuoteStr();
    return Pattern.compile("(?s)\\\\(u\\p{XDigit}{4}|[01][0-7]{2}|.)|" + quote + quote)
        .matcher(text.getValue())
        .replaceAll(
            found ->
                Matcher.quoteReplacement(found.group(1) == null ? quote : escaped(found.group(1))));
  }

  private static String escaped(String code) {
    return switch (code) {
      case "%", "_" -> "\\" + code;
      case "0", "b", "n", "r", "t" -> ("\\" + code).translateEscapes();
      case "Z" -> "\032";
      default ->
          switch (code.length()) {
            case 5 -> Character.toString(Integer.parseInt(code.substring(1), 16));
            case 3 -> Character.toString(Integer.parseInt(code, 8));
            default -> code;
          };
    };
  }

  /** A column without a zone can hold the hour that the clocks skip. */
  private LocalDateTime wallClock(Object node) {
    SqlConstants fixed = new SqlConstants(now.withFixedOffsetZone());
    LocalDateTime asWritten = fixed.time(fixed.evaluate(node)).toLocalDateTime();
    return now.getZone().getRules().getValidOffsets(asWritten).isEmpty()
        ? asWritten
        : time(evaluate(node)).toLocalDateTime();
  }

  private Object cast(Object node, Object value, String type) {
    return switch (Units.normalize(type)) {
      case "date" -> time(value).toLocalDate();
      case "timestamp", "timestamp_ntz" -> time(value);
      default -> throw notAConstant(node);
    };
  }

  /** As in Spark, a day is a day of the calendar, however many hours it has. */
  private ZonedDateTime shift(Object start, Object amount, int sign) {
    ZonedDateTime from = time(evaluate(start));
    String text =
        amount instanceof IntervalExpression
            ? amount.toString().replaceAll("(?i)^interval|'", "")
            : amount + "d";
    int direction = text.strip().startsWith("-") ? -sign : sign;
    Duration length = Units.parseDuration(text.replaceFirst("^ *-", "")).multipliedBy(direction);
    return text.matches("(?i).*(d|days?|weeks?)")
        ? from.plusDays(length.toDays()).plus(length.minusDays(length.toDays()))
        : from.plus(length);
  }

  private LocalDate date(Object value) {
    ZonedDateTime time = time(value);
    if (!time.equals(time(time.toLocalDate()))) {
      throw new DateTimeException("It has a time of day.");
    }
    return time.toLocalDate();
  }

  private ZonedDateTime time(Object value) {
    if (value instanceof ZonedDateTime time) {
      return time.withZoneSameInstant(now.getZone());
    } else if (value instanceof LocalDate date) {
      return date.atStartOfDay(now.getZone());
    } else if (value instanceof LocalDateTime local) {
      return local.atZone(now.getZone());
    }
    try {
      return time(
          TIME.parseBest(
              value.toString().strip(), ZonedDateTime::from, LocalDateTime::from, LocalDate::from));
    } catch (DateTimeParseException e) {
      throw Units.unreadable(
          value.toString(), "a time", "Write it as '2026-01-05' or '2026-01-05 08:00:00'.");
    }
  }

  private static boolean isNumber(Object node) {
    Object unsigned =
        node instanceof SignedExpression signed && signed.getSign() != '~'
            ? signed.getExpression()
            : node;
    return unsigned instanceof LongValue || unsigned instanceof DoubleValue;
  }

  private static BigDecimal number(Object value) {
    BigDecimal number = new BigDecimal(value.toString().strip());
    // To scale 1e999999999 would take minutes.
    if (Math.abs(number.scale()) > 400) {
      throw new ArithmeticException("No column holds such a number.");
    }
    return number;
  }

  private static IllegalArgumentException notAConstant(Object node) {
    return Units.unreadable(
        node.toString(),
        "a value",
        "Use a number, text, a date or a time, such as current_date - INTERVAL 7 DAYS.");
  }
}
