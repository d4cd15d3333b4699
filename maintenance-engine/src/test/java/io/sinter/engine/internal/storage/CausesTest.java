package io.sinter.engine.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.rest.ErrorHandlers;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CausesTest {
  @Test
  void fileIsNamedOnce() {
    IOException missing = new IOException("Cannot read s3://b/m.avro: it is archived");
    assertThat(Causes.describe(new UncheckedIOException("Cannot read s3://b/m.avro", missing)))
        .isEqualTo("Cannot read s3://b/m.avro: it is archived");
    assertThat(
            Causes.describe(
                new IllegalStateException(
                    "Cannot read s3://b/m.avro: " + missing.getMessage(), missing)))
        .isEqualTo("Cannot read s3://b/m.avro: it is archived");
  }

  @ParameterizedTest
  @ValueSource(strings = {"<html>", "{\"format-version\": ", "{\"a\": secret}"})
  void parserIsNotQuoted(String json) {
    Throwable failure = catchThrowable(() -> TableMetadataParser.fromJson(json));
    assertThat(Causes.describe(new IllegalStateException("Cannot read m.json", failure)))
        .isEqualTo("Cannot read m.json: it is not valid JSON");
    Throwable parser = failure.getCause();
    assertThat(
            Causes.describe(
                new IllegalStateException("Cannot read m.json: " + parser.getMessage(), parser)))
        .isEqualTo("Cannot read m.json: it is not valid JSON");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          502 | <html><body>Bad gateway</body></html> | The catalog answered 502.
          503 | <!DOCTYPE html><p>Back soon           | The catalog answered 503.
          500 | The pool is closed: try later         | The catalog answered 500: The pool is closed: try later
          429 | Slow down                             | The catalog answered 429: Slow down
          504 |                                       | The catalog answered 504.
          """)
  void failingCatalogIsNamedAndNoPageIsQuoted(int status, @Nullable String body, String expected) {
    ErrorResponse answer = ErrorResponse.builder().responseCode(status).withMessage(body).build();
    Throwable failure = catchThrowable(() -> ErrorHandlers.tableErrorHandler().accept(answer));
    assertThat(Causes.describe(failure)).isEqualTo(expected);
  }

  @Test
  void jsonOfAnotherShapeNamesNoClass() {
    Throwable failure = catchThrowable(() -> Json.read("{}", String[].class));
    assertThat(Causes.describe(failure)).isEqualTo("its JSON is not of the expected form");
  }
}
