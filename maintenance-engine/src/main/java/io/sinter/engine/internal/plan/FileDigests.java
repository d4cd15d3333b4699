package io.sinter.engine.internal.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A set of locations in eight bytes each. It is stored, so the digest must not change. */
public final class FileDigests {
  private final long[] sorted;

  private FileDigests(long[] sorted) {
    this.sorted = sorted;
  }

  public static FileDigests of(Stream<String> locations) {
    return new FileDigests(locations.mapToLong(FileDigests::digest).sorted().toArray());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static FileDigests fromBytes(byte[] bytes) {
    long[] sorted = new long[bytes.length / Long.BYTES];
    ByteBuffer.wrap(bytes).asLongBuffer().get(sorted);
    return new FileDigests(sorted);
  }

  @JsonValue
  byte[] toBytes() {
    ByteBuffer bytes = ByteBuffer.allocate(sorted.length * Long.BYTES);
    bytes.asLongBuffer().put(sorted);
    return bytes.array();
  }

  public FileDigests plus(Stream<String> locations) {
    return new FileDigests(
        LongStream.concat(Arrays.stream(sorted), locations.mapToLong(FileDigests::digest))
            .sorted()
            .toArray());
  }

  public boolean contains(String location) {
    return Arrays.binarySearch(sorted, digest(location)) >= 0;
  }

  private static long digest(String location) {
    UUID md5 = UUID.nameUUIDFromBytes(location.getBytes(UTF_8));
    return md5.getMostSignificantBits() ^ md5.getLeastSignificantBits();
  }
}
