package io.sinter.cluster.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sinter.engine.internal.storage.Causes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** The certificates of a PEM file, trusted beside those that the JVM trusts. */
public record TrustedCertificates(List<Certificate> certificates) {
  /** The catalog property that names such a file. */
  public static final String CA_FILE = "tls.ca-file";

  /** The catalog property that holds such a file's text, for a catalog added through the API. */
  public static final String CA = "tls.ca";

  /** Empty if the catalog's properties give no certificate. */
  public static Optional<TrustedCertificates> of(Map<String, String> properties) {
    String text = properties.getOrDefault(CA, "").strip();
    String file = properties.getOrDefault(CA_FILE, "").strip();
    if (!text.isEmpty() && !file.isEmpty()) {
      throw new IllegalArgumentException(
          "Cannot use both %s and %s. Give one.".formatted(CA, CA_FILE));
    } else if (!text.isEmpty()) {
      return Optional.of(parse(new ByteArrayInputStream(text.getBytes(UTF_8)), CA));
    }
    return file.isEmpty() ? Optional.empty() : Optional.of(read(Path.of(file)));
  }

  /** Throws {@link IllegalArgumentException}, which quotes nothing of the file. */
  public static TrustedCertificates read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return parse(in, file);
    } catch (NoSuchFileException e) {
      throw unreadable(file, "there is no such file");
    } catch (AccessDeniedException e) {
      throw unreadable(file, "permission is denied");
    } catch (IOException e) {
      throw unreadable(file, Causes.describe(e));
    }
  }

  public TrustManagerFactory trustManagers() {
    try {
      // A catalog with a private CA often has an identity provider with a public one.
      List<Certificate> all = new ArrayList<>(certificates);
      all.addAll(List.of(publicRoots()));
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (Certificate certificate : all) {
        store.setCertificateEntry(String.valueOf(store.size()), certificate);
      }
      return trustManagers(store);
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException("Cannot set up TLS", e);
    }
  }

  public SSLContext sslContext() {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trustManagers().getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Cannot set up TLS", e);
    }
  }

  private static TrustedCertificates parse(InputStream pem, Object source) {
    try {
      List<Certificate> found =
          List.copyOf(CertificateFactory.getInstance("X.509").generateCertificates(pem));
      if (!found.isEmpty()) {
        return new TrustedCertificates(found);
      }
    } catch (CertificateException e) {
      // The parser's words are of no use to an operator.
    }
    throw unreadable(source, "it contains no PEM certificate, or contains something else too");
  }

  private static IllegalArgumentException unreadable(Object source, String problem) {
    return new IllegalArgumentException(
        "Cannot read the certificates in " + source + ": " + problem + ".");
  }

  private static X509Certificate[] publicRoots() throws GeneralSecurityException {
    return ((X509TrustManager) trustManagers(null).getTrustManagers()[0]).getAcceptedIssuers();
  }

  private static TrustManagerFactory trustManagers(@Nullable KeyStore store)
      throws GeneralSecurityException {
    TrustManagerFactory factory =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(store);
    return factory;
  }
}
