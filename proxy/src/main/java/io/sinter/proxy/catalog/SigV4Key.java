package io.sinter.proxy.catalog;

import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import java.io.ByteArrayInputStream;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Collection;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.signer.Aws4Signer;
import software.amazon.awssdk.auth.signer.params.Aws4SignerParams;
import software.amazon.awssdk.http.SdkHttpFullRequest;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.regions.Region;

/**
 * One client's key for one service. It uses the SDK's older signer, as Iceberg does: the newer one
 * adds a header to every request, and so cannot reproduce a signature that lacks it.
 */
@SuppressWarnings("deprecation")
final class SigV4Key {
  private static final Aws4Signer SIGNER = Aws4Signer.create();

  /** What a signature covers, apart from headers. {@code target} is the raw path and query. */
  record Message(HttpMethod method, String authority, String target, Buffer body) {}

  private final AwsBasicCredentials credentials;
  private final Region region;
  private final String service;

  SigV4Key(String id, String secret, String region, String service) {
    this.credentials = AwsBasicCredentials.create(id, secret);
    this.region = Region.of(region);
    this.service = service;
  }

  /**
   * The message with its signature, which covers those of the named headers that are present.
   *
   * @throws IllegalArgumentException if the method is unknown or the query is badly encoded
   */
  SdkHttpFullRequest sign(
      Message message, MultiMap headers, Collection<String> names, Instant time) {
    String[] target = message.target().split("\\?", 2);
    byte[] body = message.body().getBytes();
    SdkHttpFullRequest.Builder request =
        SdkHttpFullRequest.builder()
            .method(SdkHttpMethod.fromValue(message.method().name()))
            .protocol("https")
            .host(message.authority())
            .encodedPath(target[0])
            .contentStreamProvider(() -> new ByteArrayInputStream(body));
    for (String parameter : target.length < 2 ? new String[0] : target[1].split("&")) {
      String[] pair = parameter.split("=", 2);
      request.appendRawQueryParameter(decode(pair[0]), pair.length < 2 ? "" : decode(pair[1]));
    }
    names.stream()
        .filter(name -> headers.contains(name) && !name.equals("host"))
        .forEach(name -> request.putHeader(name, headers.getAll(name)));
    return SIGNER.sign(
        request.build(),
        Aws4SignerParams.builder()
            .awsCredentials(credentials)
            .signingRegion(region)
            .signingName(service)
            .normalizePath(false)
            .signingClockOverride(Clock.fixed(time, ZoneOffset.UTC))
            .build());
  }

  private static String decode(String text) {
    return URLDecoder.decode(text, StandardCharsets.UTF_8);
  }
}
