package io.sinter.engine.internal.policy;

import java.util.List;
import java.util.stream.Stream;

/** The value of a policy key that a run would work with, and where it was set. */
public record SettingInForce(String key, String value, String source) {
  /** Those of the keys, and of some further ones, that have a value. */
  public static List<SettingInForce> of(
      Policy policy, List<PolicyKey<?>> keys, PolicyKey<?>... further) {
    return Stream.concat(keys.stream(), Stream.of(further))
        .flatMap(
            key ->
                policy.setting(key).stream()
                    .map(set -> new SettingInForce(key.name(), set.text(), set.source())))
        .filter(setting -> !setting.value().isEmpty())
        .toList();
  }
}
