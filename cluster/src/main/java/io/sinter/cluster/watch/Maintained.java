package io.sinter.cluster.watch;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.policy.Key;
import io.sinter.engine.policy.Keys;
import io.sinter.engine.policy.Layer;
import io.sinter.engine.policy.Policy;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A table that is enabled, or has an open run or a live receipt. It is small, since each commit
 * reads it.
 *
 * @param settings its policy, without the defaults
 */
public record Maintained(TableName name, TableId id, Map<String, String> settings) {
  private static final LoadingCache<Map<String, String>, Policy> POLICIES =
      Caffeine.newBuilder()
          .maximumSize(1000)
          .build(settings -> Policy.of(List.of(Layer.ofSettings("the table", settings))));

  public static Maintained of(TableName name, TableId id, Policy policy) {
    Map<String, String> settings = new TreeMap<>();
    for (Key<?> key : Keys.all()) {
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
    return new Maintained(name, id, settings);
  }

  /** The values of the policy. Where each came from is not kept. */
  public Policy policy() {
    return POLICIES.get(settings);
  }
}
