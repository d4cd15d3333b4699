package io.sinter.engine.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.Collection;
import org.apache.parquet.column.values.bloomfilter.HashFunction;
import org.apache.parquet.column.values.bloomfilter.XxHash;

/**
 * A location in eight bytes. Two files may share a hash, so it only ever chooses which entries to
 * read or to leave alone. What is removed is decided by the locations themselves.
 */
public final class LocationHash {
  private static final HashFunction HASH = new XxHash();

  private LocationHash() {}

  public static long of(String location) {
    return HASH.hashBytes(location.getBytes(UTF_8));
  }

  public static LongSet of(Collection<String> locations) {
    LongSet hashes = new LongOpenHashSet(locations.size());
    locations.forEach(location -> hashes.add(of(location)));
    return hashes;
  }
}
