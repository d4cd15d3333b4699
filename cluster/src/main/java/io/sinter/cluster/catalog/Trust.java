package io.sinter.cluster.catalog;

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
public record Trust(List<Certificate> certificates) {
  /** The catalog property that names such a file. */
  public static final String CA_FILE = "tls.ca-file";

  /** Empty if the catalog's properties name no file. */
  public static Optional<Trust> of(Map<String, String> properties) {
    return Optional.ofNullable(properties.get(CA_FILE))
        .map(String::strip)
        .filter(file -> !file.isEmpty())
        .map(file -> read(Path.of(file)));
  }

  /** Throws {@link IllegalArgumentException}, which quotes nothing of the file. */
  public static Trust read(Path file) {
    String problem = "it holds no PEM certificate, or holds something else too";
    try (InputStream in = Files.newInputStream(file)) {
      List<Certificate> found =
          List.copyOf(CertificateFactory.getInstance("X.509").generateCertificates(in));
      if (!found.isEmpty()) {
        return new Trust(found);
      }
    } catch (NoSuchFileException e) {
      problem = "there is no such file";
    } catch (AccessDeniedException e) {
      problem = "permission is denied";
    } catch (IOException | CertificateException e) {
      // The parser's words are of no use to an operator.
    }
    throw new IllegalArgumentException(
        "Cannot read the certificates in " + file + ": " + problem + ".");
  }

  public TrustManagerFactory managers() {
    try {
      // A catalog with a private CA often has an identity provider with a public one.
      List<Certificate> all = new ArrayList<>(certificates);
      all.addAll(List.of(publicRoots()));
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (Certificate certificate : all) {
        store.setCertificateEntry(String.valueOf(store.size()), certificate);
      }
      return managers(store);
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException("Cannot set up TLS", e);
    }
  }

  public SSLContext context() {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, managers().getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Cannot set up TLS", e);
    }
  }

  private static X509Certificate[] publicRoots() throws GeneralSecurityException {
    return ((X509TrustManager) managers(null).getTrustManagers()[0]).getAcceptedIssuers();
  }

  private static TrustManagerFactory managers(@Nullable KeyStore store)
      throws GeneralSecurityException {
    TrustManagerFactory factory =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(store);
    return factory;
  }
}
