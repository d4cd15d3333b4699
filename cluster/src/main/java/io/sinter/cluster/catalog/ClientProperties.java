package io.sinter.cluster.catalog;

import io.sinter.engine.internal.storage.Redaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** What is known of the properties of Sinter's own client: which are secret, and which local. */
public final class ClientProperties {
  public static final String HEADER = "header.";
  public static final String AUTH_TYPE = "rest.auth.type";

  /** Only what is known to be harmless is shown, since any other key may hold a secret. */
  private static final Pattern SHOWN =
      Pattern.compile(
          "uri|warehouse|prefix|scope|audience|resource|oauth2-server-uri|rest\\.auth\\.type"
              + "|rest\\.signing-(name|region)|client\\.region|s3\\.(endpoint|path-style-access)"
              + "|gcs\\.project-id|(?!header\\.).*-(enabled|ms)"
              + "|header\\.(polaris-realm|x-project-id|x-goog-user-project|x-iceberg-access-delegation)",
          Pattern.CASE_INSENSITIVE);

  private static final Pattern SECRET =
      Pattern.compile(
          "^header\\.|credential|token|secret|password|[.-]key($|-id$)|connection-string",
          Pattern.CASE_INSENSITIVE);

  /** These say who Sinter is, or how long it waits. Any other key may say where requests go. */
  private static final Pattern NO_ADDRESS =
      Pattern.compile(
          "credential|token|scope|audience|resource|gcp\\.auth\\.credentials-json|adls\\.sas-token\\..*"
              + "|header\\.(authorization|.*(key|token|secret))"
              + "|(?!header\\.).*([.-](access-key-id|secret-access-key|token|username|password|key)|-ms)",
          Pattern.CASE_INSENSITIVE);

  /** By Iceberg's naming, these name a class to load, or a file or a folder. */
  private static final Pattern LOCAL =
      Pattern.compile(
          "(?!header\\.).*[.-](impl|factory|provider|class|path|file|dir|profile|keystore|truststore)",
          Pattern.CASE_INSENSITIVE);

  /** Iceberg takes any other type for the name of a class. */
  private static final Pattern AUTH_TYPES =
      Pattern.compile("none|basic|oauth2|sigv4|google", Pattern.CASE_INSENSITIVE);

  /** Iceberg's client replaces a value that starts so with the variable that it names. */
  private static final String VARIABLE = "env:";

  private ClientProperties() {}

  /** The properties as people may see them. */
  public static Map<String, String> masked(Map<String, String> properties) {
    Map<String, String> masked = new TreeMap<>(properties);
    masked.replaceAll((key, value) -> isSafeToShow(key, value) ? value : Redaction.MASK);
    return masked;
  }

  /** Hides the secrets among the properties from all messages, until the result is closed. */
  public static Redaction redact(Map<String, String> properties) {
    List<String> secrets = new ArrayList<>();
    properties.forEach(
        (key, given) -> {
          String value =
              referencesVariable(given)
                  ? System.getenv().getOrDefault(given.substring(VARIABLE.length()), "")
                  : given;
          if (SECRET.matcher(key).find() && !isSafeToShow(key, value)) {
            secrets.add(value.strip());
            // Of "id:secret" or "Bearer token", the second part also travels alone.
            secrets.add(value.strip().replaceFirst("^[^: ]*[: ]", ""));
          }
        });
    return Redaction.register(secrets);
  }

  /** Whether a change of this property could send the other properties to another server. */
  public static boolean mayRedirect(String key) {
    return !NO_ADDRESS.matcher(key).matches();
  }

  /** Whether Iceberg's client would replace the value with a variable of its process. */
  public static boolean referencesVariable(String value) {
    return value.startsWith(VARIABLE);
  }

  /** Whether the property names a class or a file, which only the server's own settings may. */
  public static boolean namesClassOrFile(String key, String value) {
    return LOCAL.matcher(key).matches()
        || (isAuthType(key) && !AUTH_TYPES.matcher(value).matches());
  }

  /**
   * Refuses what would let a caller of the API use the server's classes, files or Google account.
   *
   * @throws IllegalArgumentException naming the key, and not its value
   */
  public static void requireSelfContained(Map<String, String> properties) {
    properties.forEach(
        (key, value) -> {
          if (namesClassOrFile(key, value)) {
            throw new IllegalArgumentException(
                "Cannot take the property %s through the API: it names a class or a file of the server. Leave it out, or put this catalog in the server's configuration."
                    .formatted(key));
          }
          if (value.equals(Redaction.MASK)) {
            throw new IllegalArgumentException(
                "Cannot use \"%s\" as %s: it only stands for a value that is not shown. Give the value."
                    .formatted(value, key));
          }
          if (referencesVariable(value)) {
            throw new IllegalArgumentException(
                "Cannot take the property %s through the API: \"env:\" names a variable of the server. Give its value."
                    .formatted(key));
          }
          if (isAuthType(key)
              && value.equalsIgnoreCase("google")
              && properties.getOrDefault("gcp.auth.credentials-json", "").isBlank()) {
            throw new IllegalArgumentException(
                "Cannot send the server's own Google token to a catalog that is added through the API. Give gcp.auth.credentials-json, or put this catalog in the server's configuration.");
          }
          if (key.startsWith(HEADER) && !(key + ": " + value).matches("[\\w.-]{8,}: [\\t -~]*")) {
            throw new IllegalArgumentException(
                "Cannot send "
                    + key
                    + ": a header must have a plain name, and one line of ASCII as its value.");
          }
        });
  }

  private static boolean isAuthType(String key) {
    return key.equals(AUTH_TYPE) || key.endsWith("delegate-auth-type");
  }

  /** A URL can carry a password or a signature. */
  private static boolean isSafeToShow(String key, String value) {
    return SHOWN.matcher(key).matches() && !value.matches("(?is)https?://.*[@?].*");
  }
}
