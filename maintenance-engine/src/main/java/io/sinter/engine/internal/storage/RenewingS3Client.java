package io.sinter.engine.internal.storage;

import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.exceptions.NotFoundException;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.services.s3.DelegatingS3Client;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectRequest;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Request;

/**
 * Signs each request with the keys or the signer of the moment, so that an open file, an upload or
 * a listing outlives the keys that it began with. Its failures name the file.
 */
final class RenewingS3Client extends DelegatingS3Client {
  private static final int MAX_RENEWALS = 2;
  private static final Set<String> STALE_TOKEN =
      Set.of("ExpiredToken", "InvalidToken", "TokenRefreshRequired");

  private final RenewingStorageAccess access;
  private final String scope;

  RenewingS3Client(RenewingStorageAccess access, String scope) {
    super(S3Clients.of(access.current().propertiesFor(scope)));
    this.access = access;
    this.scope = scope;
  }

  @Override
  protected <T extends S3Request, R> R invokeOperation(T request, Function<T, R> operation) {
    StorageAccess storageAccess = access.current();
    for (int renewals = 0; ; renewals++) {
      Optional<AwsCredentials> keys = keys(storageAccess);
      try {
        return operation.apply(signed(request, storageAccess));
      } catch (NoSuchKeyException e) {
        throw notFound(request, e);
      } catch (S3Exception e) {
        // It comes with 403, though no credential would help.
        if (errorCode(e).equals("InvalidObjectState")) {
          throw new ArchivedFileException(location(request));
        }
        if (!isDenial(request, e)) {
          throw e;
        }
        if (keys.isPresent() && renewals < MAX_RENEWALS) {
          storageAccess = access.renewAfterDenial(storageAccess);
        }
        if (keys(storageAccess).equals(keys)) {
          throw new UncheckedIOException(
              "Storage denies " + describe(request) + ": " + e.getMessage(),
              new AccessDeniedException(location(request)));
        }
      }
    }
  }

  /** The client underneath is shared. */
  @Override
  public void close() {}

  private Optional<AwsCredentials> keys(StorageAccess access) {
    return S3Clients.keys(access.propertiesFor(scope));
  }

  @SuppressWarnings("unchecked")
  private <T extends S3Request> T signed(T request, StorageAccess access) {
    Map<String, String> properties = access.propertiesFor(scope);
    AwsRequestOverrideConfiguration.Builder signing = AwsRequestOverrideConfiguration.builder();
    S3Clients.keys(properties)
        .map(StaticCredentialsProvider::create)
        .ifPresent(signing::credentialsProvider);
    S3Clients.signer(properties).ifPresent(signing::signer);
    return (T) request.toBuilder().overrideConfiguration(signing.build()).build();
  }

  /** S3 answers an expired token with 400, and the answer to a HEAD has no body to say why. */
  private static boolean isDenial(S3Request request, S3Exception failure) {
    return switch (failure.statusCode()) {
      case 401, 403 -> true;
      case 400 -> request instanceof HeadObjectRequest || STALE_TOKEN.contains(errorCode(failure));
      default -> false;
    };
  }

  private static String errorCode(S3Exception failure) {
    return Optional.ofNullable(failure.awsErrorDetails())
        .map(AwsErrorDetails::errorCode)
        .orElse("");
  }

  /** Iceberg's {@code exists} goes by the SDK's exception, and readers go by Iceberg's. */
  private static RuntimeException notFound(S3Request request, NoSuchKeyException failure) {
    String message = "Cannot read " + location(request) + ": it does not exist";
    return request instanceof GetObjectRequest
        ? new NotFoundException("%s", message)
        : NoSuchKeyException.builder().statusCode(failure.statusCode()).message(message).build();
  }

  private static String describe(S3Request request) {
    return request.getClass().getSimpleName().replace("Request", "") + " on " + location(request);
  }

  private static String location(S3Request request) {
    return "s3://"
        + request.getValueForField("Bucket", String.class).orElse("")
        + "/"
        + request
            .getValueForField("Key", String.class)
            .or(() -> request.getValueForField("Prefix", String.class))
            .orElse("");
  }
}
