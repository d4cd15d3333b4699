package io.sinter.engine.internal.protect;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Tells clients apart. It is only a hint for timing, and never grants anything.
 *
 * @param sender a digest of the client's address, software and principal, which outlasts its token
 * @param connection tells apart the programs of one sender, though each may have several
 */
public record ClientIdentity(String sender, String connection) {
  /** The name of a writer, which is the application that it claims to be, or else its sender. */
  public static String writer(@Nullable String appId, String sender) {
    // Any length of text can stand there, and the name is shared with other nodes.
    return appId == null ? sender : UUID.nameUUIDFromBytes(appId.getBytes(UTF_8)).toString();
  }
}
