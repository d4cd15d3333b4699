package io.sinter.cluster.discovery;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKey;
import io.sinter.engine.internal.policy.PolicyKeys;
import io.sinter.engine.internal.policy.PolicyLayer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A table that is enabled, has a readable view or rebased appends, or has an open run or a live
 * receipt. It is small, since each commit reads it.
 *
 * @param settings its policy, without the defaults
 */
public record MaintainedTable(TableName name, TableId id, Map<String, String> settings) {
  private static final LoadingCache<Map<String, String>, Policy> POLICIES =
      Caffeine.newBuilder()
          .maximumSize(1000)
          .build(settings -> Policy.of(List.of(PolicyLayer.ofSettings("the table", settings))));

  public static MaintainedTable of(TableName name, TableId id, Policy policy) {
    Map<String, String> settings = new TreeMap<>();
    for (PolicyKey<?> key : PolicyKeys.storable()) {
      // A size that was derived is shown rounded, so it goes by its value.
      policy
          .setting(key)
          .map(
              setting ->
                  setting.value() instanceof Long bytes
                      ? String.valueOf(Math.max(1024, Math.min(bytes, 1L << 40)))
                      : setting.text())
          .filter(text -> !text.equals(key.fallback()))
          .ifPresent(text -> settings.put(key.name(), text));
    }
    return new MaintainedTable(name, id, settings);
  }

  public boolean rebasesAppends() {
    return policy().get(PolicyKeys.REBASE_APPENDS) && policy().get(PolicyKeys.PROTECT_WRITERS);
  }

  /** The values of the policy. Where each came from is not kept. */
  public Policy policy() {
    return POLICIES.get(settings);
  }
}
