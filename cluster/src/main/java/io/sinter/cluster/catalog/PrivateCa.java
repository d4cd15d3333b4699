package io.sinter.cluster.catalog;

import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.apache.iceberg.rest.auth.TLSConfigurer;

/**
 * Makes Iceberg's HTTP clients trust a catalog's {@link Trust}. They find it by its name, so it
 * also reaches those that refresh storage credentials and sign requests.
 */
public final class PrivateCa implements TLSConfigurer {
  private Optional<Trust> trust = Optional.empty();

  @Override
  public void initialize(Map<String, String> properties) {
    trust = Trust.of(properties);
  }

  @Override
  public SSLContext sslContext() {
    return trust.map(Trust::context).orElseGet(TLSConfigurer.super::sslContext);
  }
}
