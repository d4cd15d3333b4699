package io.sinter.proxy.http;

import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.PemKeyCertOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.util.Base64;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.X509KeyManager;
import org.jspecify.annotations.Nullable;

/** What a port shows to its clients: a certificate chain, and its key. */
public final class PortCertificate {
  private final PemKeyCertOptions pem;
  private final String leaf;

  private PortCertificate(PemKeyCertOptions pem, String leaf) {
    this.pem = pem;
    this.leaf = leaf;
  }

  /** Two PEM files. They may be the same one. */
  public record Source(Path chain, Path key) {
    /** Throws {@link IllegalArgumentException}, which quotes nothing of the files. */
    public PortCertificate read(Vertx vertx) {
      PemKeyCertOptions pem =
          new PemKeyCertOptions().setCertValue(contents(chain)).setKeyValue(contents(key));
      try {
        KeyStore store = pem.loadKeyStore(vertx);
        String alias = store.aliases().nextElement();
        Certificate own = store.getCertificate(alias);
        if (keyMatches(own, privateKey(pem.getKeyManagerFactory(vertx), alias))) {
          return new PortCertificate(pem, encode(own));
        }
      } catch (Exception e) {
        throw unusable(
            "they are not a PEM certificate chain and a PEM key, RSA or EC, with no passphrase");
      }
      throw unusable("the key does not belong to the first certificate");
    }

    private IllegalArgumentException unusable(String cause) {
      return new IllegalArgumentException(
          "Cannot use %s and %s for TLS: %s.".formatted(chain, key, cause));
    }

    private Buffer contents(Path file) {
      try {
        return Buffer.buffer(Files.readAllBytes(file));
      } catch (IOException e) {
        throw unusable(file + (Files.exists(file) ? " cannot be read" : " does not exist"));
      }
    }
  }

  /** Turns TLS on, if there is a certificate. */
  public static HttpServerOptions enableTls(
      HttpServerOptions options, @Nullable PortCertificate certificate) {
    return certificate == null ? options : options.setSsl(true).setKeyCertOptions(certificate.pem);
  }

  /** The port's own certificate, in PEM, without its issuers. */
  public String leafPem() {
    return leaf;
  }

  private static PrivateKey privateKey(KeyManagerFactory factory, String alias) {
    return ((X509KeyManager) factory.getKeyManagers()[0]).getPrivateKey(alias);
  }

  /** The port would open with any key, and then fail every handshake. */
  private static boolean keyMatches(Certificate certificate, PrivateKey key)
      throws GeneralSecurityException {
    Signature signature =
        Signature.getInstance(
            key.getAlgorithm().equals("EC") ? "SHA256withECDSA" : "SHA256withRSA");
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(certificate.getPublicKey());
    return signature.verify(signed);
  }

  private static String encode(Certificate certificate) throws GeneralSecurityException {
    return "-----BEGIN CERTIFICATE-----\n"
        + Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(certificate.getEncoded())
        + "\n-----END CERTIFICATE-----";
  }
}
