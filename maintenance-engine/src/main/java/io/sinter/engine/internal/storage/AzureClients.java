package io.sinter.engine.internal.storage;

import com.azure.core.credential.AccessToken;
import com.azure.core.credential.AzureSasCredential;
import com.azure.identity.DefaultAzureCredentialBuilder;
import com.azure.storage.blob.BlobServiceClient;
import com.azure.storage.blob.BlobServiceClientBuilder;
import com.azure.storage.common.StorageSharedKeyCredential;
import com.azure.storage.common.policy.RequestRetryOptions;
import com.azure.storage.common.policy.RetryPolicyType;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.time.OffsetDateTime;
import org.apache.iceberg.azure.AdlsTokenCredentialProviders;
import reactor.core.publisher.Mono;

/** The Azure SDK's clients. Tables with the same credential share one, and its tokens. */
final class AzureClients {
  private static final AzureHttpClient HTTP = new AzureHttpClient();

  /** The SDK would wait four seconds before its first retry. */
  private static final RequestRetryOptions RETRIES =
      new RequestRetryOptions(
          RetryPolicyType.EXPONENTIAL,
          6,
          null,
          Duration.ofMillis(200),
          Duration.ofSeconds(5),
          null);

  // A client that is dropped may still be in use. It needs no closing: all share one HTTP pool.
  private static final Cache<AzureAccount, BlobServiceClient> SHARED =
      Caffeine.newBuilder().maximumSize(256).build();

  private AzureClients() {}

  static BlobServiceClient of(AzureAccount account) {
    return SHARED.get(account, AzureClients::build);
  }

  private static BlobServiceClient build(AzureAccount account) {
    BlobServiceClientBuilder builder =
        new BlobServiceClientBuilder()
            .endpoint(account.endpoint())
            .httpClient(HTTP)
            .retryOptions(RETRIES);
    AzureAccount.Credential credential = account.credential();
    if (credential instanceof AzureAccount.SasToken sas) {
      builder.credential(new AzureSasCredential(sas.token()));
    } else if (credential instanceof AzureAccount.SharedKey shared) {
      builder.credential(new StorageSharedKeyCredential(shared.account(), shared.key()));
    } else if (credential instanceof AzureAccount.BearerToken bearer) {
      // Storage tells when it has run out.
      builder.credential(request -> Mono.just(new AccessToken(bearer.token(), OffsetDateTime.MAX)));
    } else if (credential instanceof AzureAccount.Provider provider) {
      builder.credential(AdlsTokenCredentialProviders.from(provider.properties()).credential());
    } else {
      builder.credential(new DefaultAzureCredentialBuilder().httpClient(HTTP).build());
    }
    return builder.buildClient();
  }
}
