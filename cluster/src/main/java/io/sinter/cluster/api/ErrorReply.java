package io.sinter.cluster.api;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An error of the admin API, in the shape of Iceberg's REST errors. */
public record ErrorReply(Detail error) {
  /**
   * What went wrong.
   *
   * @param code the HTTP status
   * @param runId the run in progress that stands in the way
   * @param fields what is wrong with each field or policy key of the request
   */
  @JsonInclude(NON_NULL)
  public record Detail(
      String message,
      String type,
      int code,
      @Nullable String runId,
      @Nullable Map<String, String> fields) {}
}
