package io.sinter.engine.internal.storage;

import static org.apache.iceberg.azure.AzureProperties.ADLS_CONNECTION_STRING_PREFIX;
import static org.apache.iceberg.azure.AzureProperties.ADLS_SAS_TOKEN_PREFIX;
import static org.apache.iceberg.azure.AzureProperties.ADLS_SHARED_KEY_ACCOUNT_KEY;
import static org.apache.iceberg.azure.AzureProperties.ADLS_SHARED_KEY_ACCOUNT_NAME;
import static org.apache.iceberg.azure.AzureProperties.ADLS_TOKEN;
import static org.apache.iceberg.azure.AzureProperties.ADLS_TOKEN_CREDENTIAL_PROVIDER;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Where a storage account's Blob API is, and how Sinter signs in there, by Iceberg's {@code adls.*}
 * properties. A table's owner chooses the host of a location, so a credential goes only to Azure's
 * own hosts and to those that a property names.
 */
record AzureAccount(String endpoint, Credential credential) {
  private static final String AZURE_HOST =
      "[a-z0-9.-]+\\.(blob|dfs)\\.(core\\.(windows\\.net|chinacloudapi\\.cn|usgovcloudapi\\.net)"
          + "|storage\\.azure\\.net|fabric\\.microsoft\\.com)";
  private static final Pattern AZURE_URL = Pattern.compile("https://" + AZURE_HOST + "(/.*)?");

  /** A way to sign requests. */
  sealed interface Credential {}

  record SasToken(String token) implements Credential {}

  record SharedKey(String account, String key) implements Credential {}

  record BearerToken(String token) implements Credential {}

  /** The class that {@code adls.token-credential-provider} names, with its own properties. */
  record Provider(Map<String, String> properties) implements Credential {}

  /** What the Azure SDK finds in the environment, such as a managed identity. */
  record MachineIdentity() implements Credential {}

  static AzureAccount of(Map<String, String> properties, String host) {
    Optional<String> named = ofHost(properties, ADLS_CONNECTION_STRING_PREFIX, host);
    String[] url = named.orElse("https://" + host.toLowerCase(Locale.ROOT)).split("\\?", 2);
    if (!url[0].matches("https?://\\S+")) {
      throw new IllegalArgumentException(
          "Cannot use %s%s: it must be the URL of the storage account, such as https://ACCOUNT.blob.core.windows.net."
              .formatted(ADLS_CONNECTION_STRING_PREFIX, host));
    }
    String endpoint = url[0].replace(".dfs.", ".blob.");
    boolean isAzure = AZURE_URL.matcher(endpoint).matches();
    Optional<Credential> credential =
        (url.length > 1 ? Optional.of(url[1]) : ofHost(properties, ADLS_SAS_TOKEN_PREFIX, host))
            .<Credential>map(SasToken::new)
            .or(
                () ->
                    isAzure || named.isPresent()
                        ? configured(properties, named.isPresent() ? "" : accountOf(host))
                        : Optional.empty())
            .or(() -> isAzure ? Optional.of(new MachineIdentity()) : Optional.empty());
    return new AzureAccount(
        endpoint,
        credential.orElseThrow(
            () ->
                new IllegalArgumentException(
                    "Sinter has no credential that it may send to %s, which is no host of Azure's. Set %s%1$s, or %s%1$s with a key."
                        .formatted(host, ADLS_SAS_TOKEN_PREFIX, ADLS_CONNECTION_STRING_PREFIX))));
  }

  /** Leaves out the secrets. */
  @Override
  public String toString() {
    return endpoint;
  }

  /** {@code account} is the one that a shared key must be for, or "" if any will do. */
  private static Optional<Credential> configured(Map<String, String> properties, String account) {
    Optional<String> name = value(properties, ADLS_SHARED_KEY_ACCOUNT_NAME);
    Optional<String> key = value(properties, ADLS_SHARED_KEY_ACCOUNT_KEY);
    if (name.isPresent() != key.isPresent()) {
      throw new IllegalArgumentException(
          "Set both %s and %s, or neither."
              .formatted(ADLS_SHARED_KEY_ACCOUNT_NAME, ADLS_SHARED_KEY_ACCOUNT_KEY));
    } else if (name.isPresent() && (account.isEmpty() || account.equals(name.get()))) {
      return Optional.of(new SharedKey(name.get(), key.orElseThrow()));
    }
    Map<String, String> ofProvider = new HashMap<>(properties);
    ofProvider.keySet().removeIf(each -> !each.startsWith(ADLS_TOKEN_CREDENTIAL_PROVIDER));
    return value(properties, ADLS_TOKEN)
        .<Credential>map(BearerToken::new)
        .or(
            () ->
                value(properties, ADLS_TOKEN_CREDENTIAL_PROVIDER)
                    .map(type -> new Provider(ofProvider)));
  }

  /** Catalogs name an account by either of its two hosts, or by its name alone. */
  private static Optional<String> ofHost(
      Map<String, String> properties, String prefix, String host) {
    return Stream.concat(
            Stream.of(host, host.replace(".dfs.", ".blob."), host.replace(".blob.", ".dfs.")),
            Stream.of(accountOf(host)).filter(account -> host.matches(AZURE_HOST)))
        .flatMap(name -> value(properties, prefix + name).stream())
        .findFirst();
  }

  private static String accountOf(String host) {
    return host.split("\\.", 2)[0].toLowerCase(Locale.ROOT);
  }

  private static Optional<String> value(Map<String, String> properties, String key) {
    return Optional.ofNullable(properties.get(key)).filter(value -> !value.isBlank());
  }
}
