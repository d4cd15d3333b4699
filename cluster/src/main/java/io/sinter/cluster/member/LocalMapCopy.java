package io.sinter.cluster.member;

import com.hazelcast.core.EntryAdapter;
import com.hazelcast.core.EntryEvent;
import com.hazelcast.map.IMap;
import com.hazelcast.map.listener.MapListener;
import io.sinter.engine.internal.storage.Json;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;

/**
 * Follows a {@link SharedMap} a moment behind. Reading it never waits for another member, and it
 * keeps the entries that the cluster loses when it splits.
 */
public final class LocalMapCopy<V> {
  private final IMap<String, String> shared;
  private final Class<V> type;
  private final Map<String, String> entries = new ConcurrentHashMap<>();

  LocalMapCopy(IMap<String, String> shared, Class<V> type) {
    this.shared = shared;
    this.type = type;
    MapListener follower =
        new EntryAdapter<String, String>() {
          @Override
          public void onEntryEvent(EntryEvent<String, String> event) {
            entries.compute(event.getKey(), (key, old) -> event.getValue());
          }
        };
    shared.addEntryListener(follower, true);
    resync();
  }

  public Optional<V> get(Object key) {
    return Optional.ofNullable(entries.get(Json.write(key))).map(json -> Json.read(json, type));
  }

  /** Anticipates this member's own change to the shared map. */
  public void update(Object key, UnaryOperator<Optional<V>> change) {
    entries.compute(
        Json.write(key),
        (name, old) ->
            change
                .apply(Optional.ofNullable(old).map(json -> Json.read(json, type)))
                .map(Json::write)
                .orElse(null));
  }

  /** Takes over what was written while this member was cut off. */
  public void resync() {
    shared.entrySet().forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
  }
}
