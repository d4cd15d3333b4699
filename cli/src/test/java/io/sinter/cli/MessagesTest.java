package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The console and the API show what the engine and the services say, and have no flags. */
class MessagesTest {
  /** Only commands use these. */
  private static final Set<String> FOR_COMMANDS = Set.of("StandaloneRunner.java", "StoreCopy.java");

  private static final Pattern TEXT =
      Pattern.compile("(?s)\"\"\".*?\"\"\"|'\\\\?.'|\"(?:[^\"\\\\\\n]|\\\\.)*+\"");
  private static final Pattern FLAG_OR_COMMAND = Pattern.compile("[ \"`(]--[a-z%]|\\bsinter [a-z]");

  @ParameterizedTest
  @ValueSource(strings = {"maintenance-engine", "cluster", "proxy"})
  void noMessageNamesAFlagOrACommand(String module) throws IOException {
    List<String> texts = new ArrayList<>();
    try (Stream<Path> files = Files.walk(Path.of("..", module, "src/main/java"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        if (!FOR_COMMANDS.contains(file.getFileName().toString())) {
          for (Matcher text = TEXT.matcher(Files.readString(file)); text.find(); ) {
            texts.add(file.getFileName() + ": " + text.group());
          }
        }
      }
    }
    assertThat(texts).hasSizeGreaterThan(100).filteredOn(FLAG_OR_COMMAND.asPredicate()).isEmpty();
  }
}
