package io.sinter.cli.config;

import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Fills in {@code ${NAME}}, {@code ${env:NAME}}, {@code ${file:PATH}} and {@code ${file:PATH:KEY}},
 * by which secrets stay out of files and command lines.
 *
 * @param folder where a relative path starts
 */
public record Placeholders(Map<String, String> environment, Path folder) {
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{(?:(\\w+):([^}]+)|(\\w+))}");
  private static final Pattern KEY_IN_FILE = Pattern.compile("(.+):([\\w.-]+)");

  public static boolean occurIn(String text) {
    return REFERENCE.matcher(text).find();
  }

  /**
   * What is filled in is not searched again, so a secret may look like a reference.
   *
   * @throws IllegalArgumentException with a cause that can follow a colon
   */
  public String resolve(String text) {
    return REFERENCE.matcher(text).replaceAll(match -> Matcher.quoteReplacement(value(match)));
  }

  private String value(MatchResult reference) {
    if (reference.group(3) != null) {
      return variable(reference.group(3));
    }
    return switch (reference.group(1).toLowerCase(Locale.ROOT)) {
      case "env" -> variable(reference.group(2));
      case "file" -> file(reference.group(2));
      default ->
          throw new IllegalArgumentException(
              "${%s:...} is not a known placeholder. Use ${NAME} or ${file:PATH}."
                  .formatted(reference.group(1)));
    };
  }

  private String variable(String name) {
    String value = environment.get(name);
    if (value == null) {
      throw new IllegalArgumentException("the environment variable " + name + " is not set.");
    }
    return value;
  }

  private String file(String place) {
    Matcher keyed = KEY_IN_FILE.matcher(place);
    boolean whole = !keyed.matches();
    SettingsFile file = SettingsFile.read(folder.resolve(whole ? place : keyed.group(1)));
    String value = whole ? file.text().strip() : file.properties().getOrDefault(keyed.group(2), "");
    if (value.isEmpty()) {
      // An empty secret is one that failed to mount, as a rule.
      throw new IllegalArgumentException(
          file + (whole ? " is empty." : " has no value for " + keyed.group(2) + "."));
    }
    return value;
  }
}
