package io.sinter.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The pages under docs/. */
public final class Manual {
  private Manual() {}

  /** Whether any page has this as code: {@code words} in backticks, where a query may follow. */
  public static boolean names(String words) {
    Pattern code = Pattern.compile("`" + Pattern.quote(words) + "[`?]");
    try (Stream<Path> files = Files.list(Path.of("../docs"))) {
      for (Path page : files.filter(file -> file.toString().endsWith(".md")).toList()) {
        if (code.matcher(Files.readString(page)).find()) {
          return true;
        }
      }
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
