package io.sinter.engine.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.io.StorageCredential;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which credential goes to which host. Nothing here sends a request. */
class AzureAccountTest {
  private static final String DFS = "lake.dfs.core.windows.net";
  private static final String BLOB = "lake.blob.core.windows.net";
  private static final Map<String, String> KEY =
      Map.of("adls.auth.shared-key.account.name", "lake", "adls.auth.shared-key.account.key", "k");

  @ParameterizedTest
  @ValueSource(strings = {DFS, BLOB, "lake"})
  void tokenUnderAnyNameOfTheAccountBeatsTheKey(String name) {
    for (String host : List.of(DFS, BLOB)) {
      assertThat(AzureAccount.of(with(KEY, "adls.sas-token." + name, "sig=1"), host))
          .isEqualTo(new AzureAccount("https://" + BLOB, new AzureAccount.SasToken("sig=1")));
    }
  }

  @Test
  void keyServesItsOwnAccountAlone() {
    assertThat(AzureAccount.of(KEY, DFS).credential())
        .isEqualTo(new AzureAccount.SharedKey("lake", "k"));
    assertThat(AzureAccount.of(KEY, "other.dfs.core.windows.net").credential())
        .isEqualTo(new AzureAccount.MachineIdentity());
  }

  @ParameterizedTest
  @ValueSource(strings = {"lake.invalid", DFS + ".invalid", DFS + ":8443"})
  void hostThatOnlyATableNamesGetsNoCredential(String host) {
    Map<String, String> all = with(with(KEY, "adls.token", "bearer"), "adls.sas-token.lake", "s");

    assertThatThrownBy(() -> AzureAccount.of(all, host)).hasMessageContaining("no host of Azure's");
  }

  @Test
  void machinesIdentityGoesToAzureAlone() {
    Map<String, String> elsewhere = Map.of("adls.connection-string." + DFS, "https://x.invalid");

    assertThatThrownBy(() -> AzureAccount.of(elsewhere, DFS)).hasMessageContaining("no credential");
  }

  @Test
  void endpointMayCarryItsTokenAndIsNeverQuoted() {
    String key = "adls.connection-string." + DFS;

    assertThat(AzureAccount.of(with(KEY, key, "https://" + DFS + "?sig=secret"), DFS))
        .isEqualTo(new AzureAccount("https://" + BLOB, new AzureAccount.SasToken("sig=secret")))
        .hasToString("https://" + BLOB);
    assertThatThrownBy(() -> AzureAccount.of(Map.of(key, "AccountKey=secret"), DFS))
        .hasMessageContaining(key)
        .hasMessageNotContaining("secret");
    assertThat(Redaction.redact("GET /a?sv=1&sig=c2Vj%2BcmV0&sp=r")).doesNotContain("c2Vj", "cmV0");
  }

  @Test
  void vendedTokenCoversAllSpellingsOfItsPrefixAndSaysWhenItRunsOut() {
    String prefix = "abfss://box@" + DFS + "/table";
    StorageAccess access =
        new StorageAccess(
            Map.of(),
            List.of(
                StorageCredential.create(
                    prefix, Map.of("adls.sas-token-expires-at-ms." + DFS, "1000"))));

    assertThat(access.scopeOf("wasbs://box@" + BLOB + "/table/data/file")).isEqualTo(prefix);
    assertThat(access.scopeOf("abfss://other@" + DFS + "/table/data/file")).isEmpty();
    assertThat(access.expiry()).contains(Instant.ofEpochSecond(1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"abfss://" + DFS + "/file", "abfss://box@" + DFS + "/table/..\\other"})
  void locationWithoutAContainerOrWithABackslashIsRefused(String location) {
    assertThatThrownBy(() -> AzureLocation.of(location)).hasMessageContaining(location);
  }

  private static Map<String, String> with(Map<String, String> base, String key, String value) {
    Map<String, String> all = new HashMap<>(base);
    all.put(key, value);
    return all;
  }
}
