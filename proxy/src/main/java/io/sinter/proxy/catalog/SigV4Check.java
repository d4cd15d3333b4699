package io.sinter.proxy.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.sinter.proxy.http.HttpException;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import java.net.URI;
import java.security.MessageDigest;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.rest.RESTUtil;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.http.SdkHttpFullRequest;

/**
 * Verifies a client's SigV4 signature, which is for Sinter's host and path and so of no use
 * upstream. Only a request that passes is signed again, and only with the key that signed it.
 *
 * @param publicUrl if there is one, the only address for which a client may sign
 */
record SigV4Check(@Nullable URI publicUrl, Clock clock) {
  /** What AWS allows. Within it a request can be sent again, as Iceberg's client does on a 429. */
  private static final Duration MAX_AGE = Duration.ofMinutes(5);

  private static final String DATE = "X-Amz-Date";
  private static final String BODY_HASH = "x-amz-content-sha256";
  private static final DateTimeFormatter DATE_FORMAT =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);
  private static final Pattern AUTHORIZATION =
      Pattern.compile(
          "AWS4-HMAC-SHA256 Credential=(?<id>[^/, ]+)/\\d{8}/(?<scope>[^, ]+)/aws4_request, "
              + "SignedHeaders=(?<headers>[^, A-Z]+), Signature=[0-9a-f]{64}");

  /** Signers resolve these away, so one signature would fit several targets. */
  private static final Pattern AMBIGUOUS_PATH = Pattern.compile("//|/\\.\\.?(/|$)");

  /**
   * The signer for this request, which is none if it is not signed or the catalog has no keys.
   *
   * @throws HttpException if the signature is not that of a known client for this very request
   */
  UpstreamSigner verify(HttpServerRequest request, Buffer body, ClientKeys keys) {
    if (keys.isEmpty()) {
      return UpstreamSigner.NONE;
    }
    MultiMap headers = request.headers();
    List<String> given = headers.getAll(HttpHeaders.AUTHORIZATION);
    if (given.stream().noneMatch(value -> value.startsWith("AWS4-"))) {
      return UpstreamSigner.NONE;
    }
    String authorization = given.get(0).replaceAll(", *", ", ");
    Matcher parts = AUTHORIZATION.matcher(authorization);
    if (!parts.matches()) {
      throw refusal("its Authorization header is not one of AWS4-HMAC-SHA256");
    } else if (!parts.group("scope").equals(keys.region() + "/" + keys.service())) {
      throw refusal(
          "it must be signed for the region %s and the service %s"
              .formatted(keys.region(), keys.service()));
    }
    List<String> signed = List.of(parts.group("headers").split(";"));
    requireUnambiguous(request, signed);
    Instant time = signingTime(headers);
    String id = parts.group("id");
    SigV4Key key =
        keys.secretOf(id)
            .map(secret -> new SigV4Key(id, secret, keys.region(), keys.service()))
            .orElseThrow(this::mismatch);
    String expected;
    try {
      expected = header(key.sign(asSigned(request, body), headers, signed, time), "Authorization");
    } catch (IllegalArgumentException e) {
      throw refusal("its method or its query cannot be read");
    }
    if (!MessageDigest.isEqual(expected.getBytes(UTF_8), authorization.getBytes(UTF_8))) {
      throw mismatch();
    }
    return signerFor(key, signed);
  }

  /** A header that the client left unsigned stays so, since anyone on the way may have added it. */
  private UpstreamSigner signerFor(SigV4Key key, List<String> signed) {
    return (upstream, method, uri, headers, body) -> {
      // The signer puts the body's hash in the place of this word.
      headers.set(BODY_HASH, "required");
      SdkHttpFullRequest request =
          key.sign(
              new SigV4Key.Message(method, upstream.authority(), upstream.basePath() + uri, body),
              headers,
              Stream.concat(signed.stream(), Stream.of(BODY_HASH)).toList(),
              clock.instant());
      Stream.of("Host", DATE, BODY_HASH, "Authorization")
          .forEach(name -> headers.set(name, header(request, name)));
    };
  }

  private SigV4Key.Message asSigned(HttpServerRequest request, Buffer body) {
    String target = MountedCatalogs.originForm(request);
    if (publicUrl == null) {
      return new SigV4Key.Message(
          request.method(), request.getHeader(HttpHeaders.HOST), target, body);
    }
    String usualPort = publicUrl.getScheme().equalsIgnoreCase("https") ? ":443$" : ":80$";
    return new SigV4Key.Message(
        request.method(),
        publicUrl.getRawAuthority().replaceFirst(usualPort, ""),
        RESTUtil.stripTrailingSlash(publicUrl.getRawPath()) + target,
        body);
  }

  private static void requireUnambiguous(HttpServerRequest request, List<String> signed) {
    MultiMap headers = request.headers();
    for (String name : List.of("Authorization", "Host", DATE)) {
      if (headers.getAll(name).size() != 1) {
        throw refusal("it must have exactly one " + name + " header");
      }
    }
    String target = MountedCatalogs.originForm(request);
    if (AMBIGUOUS_PATH.matcher(CatalogRequest.pathOf(target)).find()) {
      throw refusal("its path has an empty segment, \".\" or \"..\"");
    } else if (target.contains("?=") || target.contains("&=")) {
      throw refusal("its query has a parameter without a name, which a signature does not cover");
    }
    // Sinter drops the headers that Connection names, and Connection itself is never signed.
    if (headers.getAll(HttpHeaders.CONNECTION).stream()
        .flatMap(names -> Stream.of(names.split(",")))
        .anyMatch(name -> signed.contains(name.strip().toLowerCase(Locale.ROOT)))) {
      throw refusal("its Connection header names a signed header");
    }
  }

  private Instant signingTime(MultiMap headers) {
    Instant time;
    try {
      time = DATE_FORMAT.parse(headers.get(DATE), Instant::from);
    } catch (DateTimeParseException e) {
      throw refusal("its " + DATE + " header cannot be read");
    }
    if (Duration.between(time, clock.instant()).abs().compareTo(MAX_AGE) > 0) {
      throw refusal(
          "it was signed more than 5 minutes before or after Sinter's time, "
              + DATE_FORMAT.format(clock.instant()));
    }
    return time;
  }

  private static String header(SdkHttpFullRequest request, String name) {
    return request.firstMatchingHeader(name).orElseThrow();
  }

  /** It does not tell a stranger which keys Sinter has. */
  private HttpException mismatch() {
    return refusal(
        "its signature does not match. The client's key must be among the catalog's proxy.sigv4 properties, and the request must arrive as it was signed for "
            + requireNonNullElse(publicUrl, "Sinter's address"));
  }

  private static HttpException refusal(String cause) {
    return new HttpException(
        403, "ForbiddenException", "Sinter did not forward the signed request: " + cause + ".");
  }
}
