package io.sinter.engine.internal.filter;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;

/** Prepares Spark's SQL for the parser, which serves many dialects. */
final class SqlText {
  /** Text, a quoted name or a comment. */
  private static final String VERBATIM =
      "\\br'[^']*+'|'(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"|`[^`]*+`|--[^\\n]*+|/\\*.*?\\*/";

  /** Likely names of columns that only other dialects reserve. */
  private static final String NAMES = "final|force|minus|number|prior|sample|use|uuid|window";

  private static final Pattern PIECES =
      Pattern.compile("(?is)(" + VERBATIM + ")|(?<![\\w$])(" + NAMES + ")(?![\\w$])|==");

  private SqlText() {}

  static String forParser(String sql) {
    Matcher pieces = PIECES.matcher(CCJSqlParserUtil.sanitizeSingleSql(sql));
    return pieces.replaceAll(
        piece -> piece.group(1) != null ? "$0" : piece.group(2) != null ? "`$0`" : "=");
  }

  /** The levels of brackets of any kind, for each of which the parser recurses. */
  static int depth(String sql) {
    int deepest = 0;
    int open = 0;
    for (char sign : PIECES.matcher(sql).replaceAll("").toCharArray()) {
      open += "([{".indexOf(sign) >= 0 ? 1 : ")]}".indexOf(sign) >= 0 ? -1 : 0;
      deepest = Math.max(deepest, open);
    }
    return deepest;
  }
}
