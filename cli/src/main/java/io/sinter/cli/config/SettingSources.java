package io.sinter.cli.config;

import static java.util.Objects.requireNonNullElse;

import io.sinter.cluster.catalog.CatalogSettings;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where settings come from: flags override the environment, which overrides the file. */
public final class SettingSources {
  /** Some text, and where it was given. */
  record Value(String text, String source) {
    <T> T read(Function<String, T> parser) {
      return parse(text.strip(), source, parser);
    }
  }

  private final Map<Setting, String> flags;
  private final Map<String, String> environment;
  private final ConfigFile file;

  /** The file is {@code config}, else the one that {@code SINTER_CONFIG} names, else none. */
  public SettingSources(
      Map<Setting, String> flags, Map<String, String> environment, @Nullable Path config) {
    String named = environment.getOrDefault("SINTER_CONFIG", "");
    Path path = config != null || named.isBlank() ? config : Path.of(named);
    this.flags = Map.copyOf(flags);
    this.environment = environment;
    this.file = path == null ? ConfigFile.none() : ConfigFile.read(path, environment);
  }

  /**
   * The setting, or its default. {@code parser} says with an IllegalArgumentException what is
   * wrong.
   */
  public <T> Optional<T> find(Setting setting, Function<String, T> parser) {
    String flag = flags.get(setting);
    if (flag != null && flag.isBlank()) {
      // It is an unset shell variable as a rule, and the default may be far from what was meant.
      throw new IllegalArgumentException(
          "Cannot read " + setting.flag() + ": it is empty. Give a value, or leave the flag out.");
    }
    return Stream.of(
            new Value(requireNonNullElse(flag, ""), setting.flag()),
            new Value(environment.getOrDefault(setting.variable(), ""), setting.variable()),
            file.settings.getOrDefault(setting, new Value("", "")),
            new Value(requireNonNullElse(setting.fallback(), ""), "the default"))
        .filter(value -> !value.text().isBlank())
        .findFirst()
        .map(value -> value.read(parser));
  }

  public Optional<String> find(Setting setting) {
    return find(setting, text -> text);
  }

  /** For a setting that has a default. */
  public <T> T get(Setting setting, Function<String, T> parser) {
    return find(setting, parser).orElseThrow();
  }

  public DataDirectory dataFolder() {
    return new DataDirectory(get(Setting.DATA_DIR, Path::of));
  }

  /** Parses a value. If the parser rejects it, the message names the source of the value. */
  public static <T> T parse(String text, String source, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("Cannot read " + source + ": " + e.getMessage());
    }
  }

  /** Reads an HTTP URL. A message leaves it out, since a wrong one may hold a password. */
  public static URI parseUrl(String text) {
    try {
      URI uri = new URI(text.replaceFirst("/+$", ""));
      if (uri.getRawAuthority() != null && text.matches("(?i)https?://[^@?#]+")) {
        return uri;
      }
    } catch (URISyntaxException e) {
      // The advice below is of more use than the parser's.
    }
    throw new IllegalArgumentException(
        "it is not a plain HTTP URL. Write it like http://HOST:PORT/PATH.");
  }

  /** Reads a list, with commas or spaces between its items. */
  static List<String> parseList(String text) {
    List<String> items = Stream.of(text.split("[,\\s]+")).filter(item -> !item.isEmpty()).toList();
    if (items.isEmpty()) {
      throw new IllegalArgumentException(
          "the list is empty. Give an item, or leave the setting out.");
    }
    return items;
  }

  /** Only commas separate these, since a directory's name may have spaces. */
  static List<String> parseStorageRoots(String text) {
    return Stream.of(text.split(",", -1)).map(CatalogSettings::parseStorageRoot).toList();
  }

  /** Semicolons separate these, since a schedule or a window has commas. */
  static Map<String, String> parsePairs(String text) {
    Map<String, String> pairs = new HashMap<>();
    for (String pair : text.split(";", -1)) {
      String[] parts = pair.split("=", 2);
      if (!pair.isBlank()
          && (parts.length < 2 || pairs.put(parts[0].strip(), parts[1].strip()) != null)) {
        throw new IllegalArgumentException(
            "\""
                + pair.strip()
                + "\" is malformed or repeated. Give each key once, as KEY=VALUE;KEY=VALUE.");
      }
    }
    return pairs;
  }

  ConfigFile file() {
    return file;
  }
}
