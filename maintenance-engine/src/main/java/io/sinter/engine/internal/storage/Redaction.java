package io.sinter.engine.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.Base64;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Keeps secrets out of messages, since a catalog or a library can quote one in an error. It holds
 * for the whole process, as the log does.
 */
public final class Redaction implements AutoCloseable {
  /** What stands in a secret's place. */
  public static final String MASK = "(hidden)";

  /** Anything shorter would blot out ordinary words, and thereby give itself away. */
  private static final int MIN_LENGTH = 6;

  /** Tokens that were issued to Sinter, which only their shape gives away. */
  private static final Pattern ISSUED =
      Pattern.compile(
          "(?<=Bearer )(?=\\S*\\d)[\\w.~+/=-]{8,}|\\beyJ[\\w-]{8,}\\.[\\w-]+\\.[\\w-]*"
              + "|(?<=[?&]sig=)[\\w%+/=-]+");

  private static final List<Redaction> OPEN = new CopyOnWriteArrayList<>();

  private final List<String> secrets;

  private Redaction(List<String> secrets) {
    this.secrets = secrets;
  }

  /** Hides these, also as a form or a Basic header would carry them, until the result is closed. */
  public static Redaction register(Collection<String> secrets) {
    Redaction redaction =
        new Redaction(
            secrets.stream()
                .filter(secret -> secret.length() >= MIN_LENGTH)
                .flatMap(
                    secret ->
                        Stream.of(
                            secret,
                            URLEncoder.encode(secret, UTF_8),
                            Base64.getEncoder().encodeToString(secret.getBytes(UTF_8))))
                .distinct()
                .toList());
    OPEN.add(redaction);
    return redaction;
  }

  public static String redact(String text) {
    // The longest goes first, because one secret can be a part of another.
    List<String> quoted =
        OPEN.stream()
            .flatMap(open -> open.secrets.stream())
            .filter(text::contains)
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList();
    String result = text;
    for (String secret : quoted) {
      result = result.replace(secret, MASK);
    }
    return ISSUED.matcher(result).replaceAll(MASK);
  }

  @Override
  public void close() {
    OPEN.remove(this);
  }
}
