package io.sinter.testing.simulated;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import jakarta.servlet.http.HttpServletRequest;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Checks AWS Signature Version 4, sharing no code with the SDK that signs. */
final class SigV4Verifier {
  static final String REGION = "us-east-1";

  private static final Pattern HEADER =
      Pattern.compile(
          "AWS4-HMAC-SHA256 Credential=(\\w+)/(\\d{8})/\\S+, SignedHeaders=(\\S+), Signature=(\\w+)");

  private SigV4Verifier() {}

  /** The access key id, which names the user, if the request is as they signed it. */
  static Optional<String> userOf(HttpServletRequest request, byte[] body, String service) {
    Matcher header = HEADER.matcher(String.valueOf(request.getHeader("Authorization")));
    if (!header.matches()) {
      return Optional.empty();
    }
    try {
      List<String> scope = List.of(header.group(2), REGION, service, "aws4_request");
      byte[] key = ("AWS4" + TokenIssuer.secretOf(header.group(1))).getBytes(UTF_8);
      for (String part : scope) {
        key = hmac(key, part);
      }
      String signed =
          String.join(
              "\n",
              "AWS4-HMAC-SHA256",
              request.getHeader("X-Amz-Date"),
              String.join("/", scope),
              sha256(canonical(request, header.group(3), body).getBytes(UTF_8)));
      boolean genuine = HexFormat.of().formatHex(hmac(key, signed)).equals(header.group(4));
      return genuine ? Optional.of(header.group(1)) : Optional.empty();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String canonical(HttpServletRequest request, String signedHeaders, byte[] body)
      throws GeneralSecurityException {
    return String.join(
        "\n",
        request.getMethod(),
        // Services other than S3 encode the path a second time.
        encode(request.getRequestURI()).replace("%2F", "/"),
        SimulatedCatalog.form(request.getQueryString()).entrySet().stream()
            .map(entry -> encode(entry.getKey()) + "=" + encode(entry.getValue()))
            .collect(joining("&")),
        Stream.of(signedHeaders.split(";"))
            .map(
                name ->
                    name
                        + ":"
                        + String.valueOf(request.getHeader(name)).replaceAll("\\s+", " ")
                        + "\n")
            .collect(joining()),
        signedHeaders,
        sha256(body));
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8)
        .replace("+", "%20")
        .replace("*", "%2A")
        .replace("%7E", "~");
  }

  private static String sha256(byte[] bytes) throws GeneralSecurityException {
    return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
  }

  private static byte[] hmac(byte[] key, String text) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(key, "HmacSHA256"));
    return mac.doFinal(text.getBytes(UTF_8));
  }
}
