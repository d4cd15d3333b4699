package io.sinter.proxy.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sinter.proxy.http.HttpException;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/** The bearer tokens of the admin port. */
public final class AdminTokens {
  private static final String SCHEME = "Bearer ";

  private final String admin;
  private final @Nullable String read;

  public AdminTokens(String admin, @Nullable String read) {
    if (admin.equals(read)) {
      throw new IllegalArgumentException(
          "Cannot use one token as both the admin token and the read token. Make them differ.");
    }
    this.admin = admin;
    this.read = read;
  }

  /** What an {@code Authorization} header grants. Throws {@link HttpException} if it is too low. */
  Access check(@Nullable String header, Access needed) {
    String given =
        header != null && header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())
            ? header.substring(SCHEME.length()).strip()
            : null;
    Access granted = given == null ? Access.OPEN : accessOf(given);
    if (granted.compareTo(needed) >= 0) {
      return granted;
    } else if (granted == Access.READ) {
      throw new HttpException(
          403, "ForbiddenException", "The read token cannot change anything. Use the admin token.");
    }
    throw new HttpException(
        401,
        "NotAuthorizedException",
        given == null
            ? "This needs a token. Send the admin token or the read token as a bearer token."
            : "The token is neither the admin token nor the read token of this server.");
  }

  private Access accessOf(String token) {
    if (matches(token, admin)) {
      return Access.ADMIN;
    }
    return matches(token, read) ? Access.READ : Access.OPEN;
  }

  private static boolean matches(String given, @Nullable String token) {
    return token != null && MessageDigest.isEqual(given.getBytes(UTF_8), token.getBytes(UTF_8));
  }
}
