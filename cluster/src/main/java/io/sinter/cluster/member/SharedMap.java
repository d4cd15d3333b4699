package io.sinter.cluster.member;

import static java.util.Objects.requireNonNull;

import com.hazelcast.core.HazelcastInstanceNotActiveException;
import com.hazelcast.map.IMap;
import com.hazelcast.map.listener.EntryAddedListener;
import io.sinter.engine.internal.storage.Json;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * A Hazelcast map whose keys and values travel as JSON, which members of different releases can
 * share.
 */
public final class SharedMap<V> {
  /** A held lock, which belongs to the thread that took it. */
  public interface Lock extends AutoCloseable {
    @Override
    void close();
  }

  private final IMap<String, String> map;
  private final Class<V> type;

  SharedMap(IMap<String, String> map, Class<V> type) {
    this.map = map;
    this.type = type;
  }

  public Optional<V> get(Object key) {
    return Optional.ofNullable(map.get(Json.write(key))).map(this::read);
  }

  public boolean contains(Object key) {
    return map.containsKey(Json.write(key));
  }

  public List<V> values() {
    return map.values().stream().map(this::read).toList();
  }

  public <K> List<K> keys(Class<K> keyType) {
    return map.keySet().stream().map(key -> Json.read(key, keyType)).toList();
  }

  public void put(Object key, V value) {
    map.set(Json.write(key), Json.write(value));
  }

  public void put(Object key, V value, Duration life) {
    // Hazelcast counts a life in seconds, and takes zero for no limit.
    map.set(Json.write(key), Json.write(value), Math.max(1, life.toSeconds()), TimeUnit.SECONDS);
  }

  public void putIfAbsent(Object key, V value) {
    map.putIfAbsent(Json.write(key), Json.write(value));
  }

  /** Empty if the key was not there, so of several callers one gets the value. */
  public Optional<V> remove(Object key) {
    return Optional.ofNullable(map.remove(Json.write(key))).map(this::read);
  }

  /**
   * Replaces a value atomically; {@code change} may be called more than once, and removes it by
   * giving none.
   */
  public void update(Object key, UnaryOperator<Optional<V>> change) {
    String name = Json.write(key);
    boolean done;
    do {
      String old = map.get(name);
      String fresh =
          change.apply(Optional.ofNullable(old).map(this::read)).map(Json::write).orElse(null);
      if (old == null) {
        done = fresh == null || map.putIfAbsent(name, fresh) == null;
      } else {
        done = fresh == null ? map.remove(name, old) : map.replace(name, old, fresh);
      }
    } while (!done);
  }

  /** As {@link #update}, for a value that stays for {@code life}. It gives the new value. */
  public V compute(Object key, Function<Optional<V>, V> change, Duration life) {
    AtomicReference<V> fresh = new AtomicReference<>();
    update(key, old -> Optional.of(fresh.updateAndGet(discarded -> change.apply(old))));
    map.setTtl(Json.write(key), life.toSeconds(), TimeUnit.SECONDS);
    return requireNonNull(fresh.get());
  }

  /**
   * Locks a key until the lock is closed, its lease ends or its member leaves; empty if {@code
   * wait} passes first.
   */
  public Optional<Lock> lock(Object key, Duration wait, Duration lease) {
    String name = Json.write(key);
    try {
      TimeUnit unit = TimeUnit.MILLISECONDS;
      boolean held = map.tryLock(name, Math.max(0, wait.toMillis()), unit, lease.toMillis(), unit);
      return held ? Optional.of(() -> unlock(name)) : Optional.empty();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The wait for a lock was interrupted.");
    }
  }

  /** Calls back, on one of Hazelcast's threads, when any member adds a key. */
  public void onAdded(Runnable listener) {
    map.addEntryListener((EntryAddedListener<String, String>) event -> listener.run(), false);
  }

  private void unlock(String name) {
    try {
      map.unlock(name);
    } catch (IllegalMonitorStateException | HazelcastInstanceNotActiveException e) {
      // The lease or the member has ended, and the lock with it.
    }
  }

  private V read(String json) {
    return Json.read(json, type);
  }
}
