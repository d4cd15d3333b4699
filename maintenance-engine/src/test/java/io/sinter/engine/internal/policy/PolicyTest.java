package io.sinter.engine.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.api.RunType;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyTest {
  private static final long MB = 1 << 20;
  private static final Instant NOON = Instant.parse("2026-03-07T12:00:00Z");

  @Test
  void defaultsObserveOnlyAndNeverRunFull() {
    Policy policy = Policy.of(List.of());

    assertThat(policy.get(PolicyKeys.ENABLED)).isFalse();
    assertThat(policy.fileSizes()).isEqualTo(new FileSizes(512 * MB, 64 * MB));
    assertThat(policy.find(PolicyKeys.MAX_INPUT_FILES)).isEmpty();
    assertThat(next(policy, RunType.LITE)).contains(Instant.parse("2026-03-07T13:00:00Z"));
    assertThat(next(policy, RunType.MEDIUM)).contains(Instant.parse("2026-03-07T16:00:00Z"));
    assertThat(next(policy, RunType.FULL)).isEmpty();
  }

  @Test
  void laterLayerWinsKeyByKeyAndEachSettingNamesItsSource() {
    Policy policy =
        Policy.of(
            List.of(
                PolicyLayer.ofSettings(
                    "the configuration",
                    Map.of("enabled", "true", "lite.min-files", "3", "max-input-files", "7")),
                new PolicyLayer("sales", Map.of("sinter.lite.min-files", "4", "owner", "finance")),
                new PolicyLayer("sales.orders", Map.of("Sinter.Enabled", "FALSE"))));

    assertThat(policy.setting(PolicyKeys.MAX_INPUT_FILES))
        .contains(new Policy.Entry("7", 7, "the configuration"));
    assertThat(policy.setting(PolicyKeys.minFiles(RunType.LITE)))
        .contains(new Policy.Entry("4", 4, "sales"));
    assertThat(policy.setting(PolicyKeys.ENABLED))
        .contains(new Policy.Entry("FALSE", false, "sales.orders"));
    assertThat(policy.setting(PolicyKeys.minFiles(RunType.FULL)))
        .contains(new Policy.Entry("2", 2, "the default"));
  }

  @Test
  void icebergsTargetCountsUnlessAnyLayerSetsSinters() {
    PolicyLayer table = new PolicyLayer("t", Map.of("write.target-file-size-bytes", "134217728"));
    PolicyLayer configuration =
        PolicyLayer.ofSettings("the configuration", Map.of("target-file-size", "256MB"));

    assertThat(Policy.of(List.of(table)).fileSizes()).isEqualTo(new FileSizes(128 * MB, 16 * MB));
    assertThat(Policy.of(List.of(configuration, table)).fileSizes())
        .isEqualTo(new FileSizes(256 * MB, 32 * MB));
  }

  @Test
  void scheduleFollowsItsTimeZoneAcrossAChangeOfClocks() {
    Policy policy =
        of("sinter.full.schedule", " 0  4 * * SUN\n", "sinter.time-zone", "america/new_york");

    assertThat(next(policy, RunType.FULL)).contains(Instant.parse("2026-03-08T08:00:00Z"));
  }

  @Test
  void scheduleMayWaitForALeapYear() {
    assertThat(next(of("sinter.full.schedule", "0 0 29 2 *"), RunType.FULL))
        .contains(Instant.parse("2028-02-29T00:00:00Z"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          sinter.enabeld               | true        | there is no such key
          sinter.enabled               | maybe       | "maybe" is not a boolean
          sinter.enabled               | ''          | "" is not a boolean
          sinter.lite.schedule         | hourley     | "hourley" is not a cron expression
          sinter.lite.schedule         | 0 0 * * * * | "0 0 * * * *" is not a cron expression
          sinter.lite.schedule         | 0 0 30 2 *  | "0 0 30 2 *" is not a schedule that matches any date
          sinter.lite.min-files        | 0           | "0" is not a count
          sinter.lite.min-interval     | 5           | "5" is not a duration
          sinter.target-file-size      | 128         | "128" is not a file size from 1KB to 1TB
          sinter.small-file-size       | 1GB         | 1GB is above the target file size, 512MB
          sinter.time-zone             | Mars        | "Mars" is not a time zone
          write.target-file-size-bytes | big         | "big" is not a size
          """)
  void badSettingIsNamedWithItsPlace(String key, String value, String problem) {
    assertThatThrownBy(() -> of(key, value))
        .isInstanceOf(PolicyException.class)
        .hasMessageStartingWith("Cannot read " + key + " of sales.orders: " + problem);
  }

  @Test
  void badValueIsRefusedThoughALaterLayerOverridesIt() {
    List<PolicyLayer> layers =
        List.of(
            new PolicyLayer("sales", Map.of("sinter.enabled", "ture")),
            new PolicyLayer("t", Map.of("sinter.enabled", "true")));

    assertThatThrownBy(() -> Policy.of(layers)).hasMessageContaining("sinter.enabled of sales:");
  }

  @Test
  void twoSpellingsOfOneKeyMustAgree() {
    assertThat(of("sinter.enabled", "true", "SINTER.ENABLED", "TRUE").get(PolicyKeys.ENABLED))
        .isTrue();
    assertThatThrownBy(() -> of("sinter.enabled", "true", "SINTER.ENABLED", "false"))
        .hasMessageContaining("set twice");
    assertThatThrownBy(
            () ->
                PolicyLayer.ofSettings(
                    "the file", Map.of("enabled", "true", "sinter.enabled", "false")))
        .hasMessageContaining("set twice");
  }

  private static Policy of(String... keysAndValues) {
    Map<String, String> properties = new HashMap<>();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      properties.put(keysAndValues[i], keysAndValues[i + 1]);
    }
    return Policy.of(List.of(new PolicyLayer("sales.orders", properties)));
  }

  private static Optional<Instant> next(Policy policy, RunType type) {
    return policy.get(PolicyKeys.schedule(type)).nextAfter(NOON, policy.get(PolicyKeys.TIME_ZONE));
  }
}
