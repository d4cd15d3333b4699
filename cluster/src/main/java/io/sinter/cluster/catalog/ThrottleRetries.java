package io.sinter.cluster.catalog;

import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.hc.client5.http.HttpRequestRetryStrategy;
import org.apache.hc.client5.http.impl.classic.HttpRequestRetryExec;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.Method;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.util.TimeValue;
import org.apache.iceberg.common.DynFields;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.rest.HTTPClient;

/**
 * Lets a caller meet a 429 at once. Iceberg's client would sleep and send the request again, which
 * under a commit lock delays writers, and can land a piggyback commit in the middle of the writer's
 * next statement. No setting turns that off, so this class replaces a private field of the client.
 */
public final class ThrottleRetries implements HttpRequestRetryStrategy {
  private static final ThreadLocal<Consumer<Duration>> CALLER = new ThreadLocal<>();

  private final HttpRequestRetryStrategy standard;

  private ThrottleRetries(HttpRequestRetryStrategy standard) {
    this.standard = standard;
  }

  /**
   * Makes requests on this thread, of which none is repeated after a 429.
   *
   * @param retryAfter told how long the catalog asks to be left alone, if it says
   */
  public static <T> T leftToCaller(Supplier<T> requests, Consumer<Duration> retryAfter) {
    CALLER.set(retryAfter);
    try {
      return requests.get();
    } finally {
      CALLER.remove();
    }
  }

  static void install(HTTPClient client) {
    Object link = field(field(client, "httpClient").get(), "execChain").get();
    while (!(field(link, "handler").get() instanceof HttpRequestRetryExec)) {
      link = field(link, "next").get();
    }
    DynFields.BoundField<Object> strategy = field(field(link, "handler").get(), "retryStrategy");
    strategy.set(new ThrottleRetries((HttpRequestRetryStrategy) strategy.get()));
  }

  @Override
  public boolean retryRequest(HttpResponse response, int sendings, HttpContext context) {
    Consumer<Duration> caller = CALLER.get();
    if (caller == null || response.getCode() != HttpStatus.SC_TOO_MANY_REQUESTS) {
      return standard.retryRequest(response, sendings, context);
    }
    if (sendings > 1
        && Method.POST.isSame(HttpClientContext.cast(context).getRequest().getMethod())) {
      // The caller would take the 429 for proof that nothing was changed.
      throw new RESTException("The catalog failed the request, and throttled its second sending");
    }
    if (response.containsHeader(HttpHeaders.RETRY_AFTER)) {
      caller.accept(standard.getRetryInterval(response, sendings, context).toDuration());
    }
    return false;
  }

  @Override
  public boolean retryRequest(
      HttpRequest request, IOException failure, int sendings, HttpContext context) {
    return standard.retryRequest(request, failure, sendings, context);
  }

  @Override
  public TimeValue getRetryInterval(HttpResponse response, int sendings, HttpContext context) {
    return standard.getRetryInterval(response, sendings, context);
  }

  private static DynFields.BoundField<Object> field(Object owner, String name) {
    return DynFields.builder().hiddenImpl(owner.getClass(), name).build(owner);
  }
}
