package io.sinter.testing.outside;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.iceberg.CatalogProperties;

/**
 * Azurite's Blob service on a free loopback port, with one account and one container. The program
 * {@code azurite-blob} is on the path.
 */
public final class Azurite implements AutoCloseable {
  public static final String ACCOUNT = "lakehouse";
  public static final String KEY = Base64.getEncoder().encodeToString("test-key".getBytes(UTF_8));
  public static final String CONTAINER = "lake";

  private static final String VERSION = "2019-12-12";
  private static final String NEVER = "2999-01-01T00:00:00Z";

  private final ChildProcess program;
  private final URI uri;
  private final AzuriteIO io = new AzuriteIO();
  private int policy;

  public Azurite(Path folder) {
    int port = Ports.free();
    this.uri = URI.create("http://127.0.0.1:" + port + "/" + ACCOUNT);
    this.program =
        new ChildProcess(
            folder,
            Map.of("HOME", folder.toString(), "AZURITE_ACCOUNTS", ACCOUNT + ":" + KEY),
            List.of(
                "azurite-blob",
                "--blobHost=127.0.0.1",
                "--blobPort=" + port,
                "--disableTelemetry",
                "--inMemoryPersistence",
                "--silent",
                // The SDKs are newer than Azurite.
                "--skipApiVersionCheck"));
    program.awaitOutput(Pattern.compile("successfully listens"));
    io.initialize(direct());
    io.send("PUT", "", "restype=container", new byte[0]);
    revokeTokens();
  }

  /** The account's endpoint. */
  public URI uri() {
    return uri;
  }

  /** It may do all, and uses neither Sinter nor the Azure SDK. */
  public AzuriteIO io() {
    return io;
  }

  /** The properties of a catalog or a client that comes straight here. */
  public Map<String, String> direct() {
    String signed =
        String.join("\n", ACCOUNT, "rwdlac", "b", "sco", "", NEVER, "", "", VERSION, "");
    return Map.of(
        CatalogProperties.FILE_IO_IMPL,
        AzuriteIO.class.getName(),
        AzuriteIO.CONTAINER_URL,
        uri + "/" + CONTAINER,
        AzuriteIO.TOKEN,
        "sv=%s&ss=b&srt=sco&sp=rwdlac&se=%s&sig=%s".formatted(VERSION, NEVER, sign(signed)));
  }

  /** A SAS token for the container, which is good until {@link #revokeTokens}. */
  public synchronized String token() {
    return token("", "", "p" + policy);
  }

  /** A SAS token for the container with these permissions, such as {@code rl}. */
  public String tokenFor(String permissions) {
    return token(permissions, NEVER, "");
  }

  /** Azurite refuses the tokens so far, as it would once they had run out. */
  public synchronized void revokeTokens() {
    String acl =
        """
        <?xml version="1.0" encoding="utf-8"?><SignedIdentifiers><SignedIdentifier><Id>p%d</Id>\
        <AccessPolicy><Start>2020-01-01T00:00:00Z</Start><Expiry>%s</Expiry>\
        <Permission>racwdl</Permission></AccessPolicy></SignedIdentifier></SignedIdentifiers>"""
            .formatted(policy + 1, NEVER);
    String date = "Wed, 01 Jan 2020 00:00:00 GMT";
    byte[] body = acl.getBytes(UTF_8);
    // No SAS token may change a container's policies.
    String signed =
        "PUT\n\n\n%d\n\napplication/xml\n\n\n\n\n\n\nx-ms-date:%s\nx-ms-version:%s\n/%s/%4$s/%s\ncomp:acl\nrestype:container"
            .formatted(body.length, date, VERSION, ACCOUNT, CONTAINER);
    AzuriteIO.send(
        "PUT",
        URI.create(uri + "/" + CONTAINER + "?restype=container&comp=acl"),
        body,
        "Content-Type",
        "application/xml",
        "x-ms-date",
        date,
        "x-ms-version",
        VERSION,
        "Authorization",
        "SharedKey " + ACCOUNT + ":" + hmac(signed));
    policy++;
  }

  @Override
  public void close() {
    program.close();
  }

  private static String token(String permissions, String expiry, String policy) {
    String resource = "/blob/" + ACCOUNT + "/" + CONTAINER;
    String signed =
        String.join("\n", permissions, "", expiry, resource, policy, "", "", VERSION, "c")
            + "\n".repeat(6);
    return "sv=%s&sr=c&%s&sig=%s"
        .formatted(
            VERSION,
            policy.isEmpty() ? "sp=" + permissions + "&se=" + expiry : "si=" + policy,
            sign(signed));
  }

  private static String sign(String text) {
    return URLEncoder.encode(hmac(text), UTF_8);
  }

  private static String hmac(String text) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(Base64.getDecoder().decode(KEY), "HmacSHA256"));
      return Base64.getEncoder().encodeToString(mac.doFinal(text.getBytes(UTF_8)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
