package io.sinter.cluster.store;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Words the details that release 0.1.0 stored with Java's brackets as they are worded now. */
final class ReleasedDetails {
  private static final Pattern RUN =
      Pattern.compile("(Started \\S+ run \\S+ with )\\{(.*)}\\.", Pattern.DOTALL);
  private static final Pattern CATALOG =
      Pattern.compile(
          "(It is in front of \\S+), with the properties \\[(.*?)] and the policy \\{(.*)}\\.",
          Pattern.DOTALL);

  private ReleasedDetails() {}

  static String reword(String detail) {
    Matcher run = RUN.matcher(detail);
    if (run.matches()) {
      return run.group(1) + run.group(2) + ".";
    }
    Matcher catalog = CATALOG.matcher(detail);
    if (catalog.matches()) {
      return catalog.group(1)
          + "."
          + sentence("Properties", catalog.group(2))
          + sentence("Policy", catalog.group(3));
    }
    return detail;
  }

  private static String sentence(String label, String items) {
    return items.isEmpty() ? "" : " " + label + ": " + items + ".";
  }
}
