package io.sinter.cluster.catalog;

import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.apache.iceberg.rest.auth.TLSConfigurer;

/**
 * Makes Iceberg's HTTP clients trust a catalog's {@link TrustedCertificates}. They find it by its
 * name, so it also reaches those that refresh storage credentials and sign requests.
 */
public final class PrivateCaConfigurer implements TLSConfigurer {
  private Optional<TrustedCertificates> trust = Optional.empty();

  @Override
  public void initialize(Map<String, String> properties) {
    trust = TrustedCertificates.of(properties);
  }

  @Override
  public SSLContext sslContext() {
    return trust.map(TrustedCertificates::sslContext).orElseGet(TLSConfigurer.super::sslContext);
  }
}
