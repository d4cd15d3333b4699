package io.sinter.engine.internal.storage;

import com.azure.core.http.HttpClient;
import com.azure.core.http.HttpClientProvider;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpHeaders;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.HttpResponse;
import com.azure.core.util.BinaryData;
import com.azure.core.util.FluxUtil;
import java.net.URI;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The Azure SDK's requests over the JDK's HTTP client, because the SDK's own needs another Netty
 * than Vert.x does. Bodies are held whole, so callers read and write in blocks, and the SDK repeats
 * a request whose answer broke off.
 */
public final class AzureHttpClient implements HttpClient, HttpClientProvider {
  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  /** The JDK sets these itself. */
  private static final Set<String> RESTRICTED =
      Set.of("connection", "content-length", "expect", "host", "upgrade");

  private static final java.net.http.HttpClient JDK =
      java.net.http.HttpClient.newBuilder()
          .version(java.net.http.HttpClient.Version.HTTP_1_1)
          .connectTimeout(Duration.ofSeconds(10))
          .build();

  @Override
  public HttpClient createInstance() {
    return this;
  }

  @Override
  public Mono<HttpResponse> send(HttpRequest request) {
    Flux<ByteBuffer> body = request.getBody();
    return FluxUtil.collectBytesInByteBufferStream(body == null ? Flux.empty() : body)
        .map(bytes -> translate(request, bytes))
        .flatMap(sent -> Mono.fromFuture(JDK.sendAsync(sent, BodyHandlers.ofByteArray())))
        .timeout(TIMEOUT)
        .map(answer -> new Answer(request, answer));
  }

  private static java.net.http.HttpRequest translate(HttpRequest request, byte[] body) {
    java.net.http.HttpRequest.Builder translated =
        java.net.http.HttpRequest.newBuilder(URI.create(request.getUrl().toString()))
            .method(request.getHttpMethod().name(), BodyPublishers.ofByteArray(body));
    request.getHeaders().stream()
        .filter(header -> !RESTRICTED.contains(header.getName().toLowerCase(Locale.ROOT)))
        .forEach(header -> translated.header(header.getName(), header.getValue()));
    return translated.build();
  }

  private static final class Answer extends HttpResponse {
    private final int status;
    private final HttpHeaders headers = new HttpHeaders();
    private final byte[] body;

    Answer(HttpRequest request, java.net.http.HttpResponse<byte[]> answer) {
      super(request);
      this.status = answer.statusCode();
      this.body = answer.body();
      headers.setAll(answer.headers().map());
    }

    @Override
    public int getStatusCode() {
      return status;
    }

    @Override
    @Deprecated
    public String getHeaderValue(String name) {
      return headers.getValue(HttpHeaderName.fromString(name));
    }

    @Override
    public HttpHeaders getHeaders() {
      return headers;
    }

    @Override
    public Flux<ByteBuffer> getBody() {
      return Flux.defer(() -> body.length == 0 ? Flux.empty() : Flux.just(ByteBuffer.wrap(body)));
    }

    @Override
    public BinaryData getBodyAsBinaryData() {
      return BinaryData.fromBytes(body);
    }

    @Override
    public Mono<byte[]> getBodyAsByteArray() {
      return body.length == 0 ? Mono.empty() : Mono.just(body);
    }

    @Override
    public Mono<String> getBodyAsString() {
      return getBodyAsString(StandardCharsets.UTF_8);
    }

    @Override
    public Mono<String> getBodyAsString(Charset charset) {
      return getBodyAsByteArray().map(bytes -> new String(bytes, charset));
    }
  }
}
