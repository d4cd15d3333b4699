package io.sinter.proxy.catalog;

import static java.util.Objects.requireNonNull;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.engine.internal.storage.LoadedTable;
import io.sinter.engine.internal.storage.MetadataBudget;
import io.sinter.proxy.http.HttpException;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * The read-only catalog under {@code /readable}. It loads each table with the client's own request,
 * so the real catalog decides what the client may see. All other reads are simply relayed.
 */
final class ReadableCatalog implements AutoCloseable {
  private static final int THREADS = 64;
  private static final int MAX_WAITING = 2048;
  private static final Duration WAIT_FOR_MEMORY = Duration.ofSeconds(30);
  private static final Set<String> POSTS_ON_A_TABLE = Set.of("metrics", "sign");
  private static final Set<String> OTHER_POSTS = Set.of("/v1/oauth/tokens", "/v1/aws/s3/sign");

  private final MountedCatalogs mounts;

  /** Its own, so that readers never keep a commit waiting. */
  private final MetadataBudget memory;

  private final ThreadPoolExecutor threads =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          1,
          TimeUnit.MINUTES,
          new LinkedBlockingQueue<>(MAX_WAITING),
          new DefaultThreadFactory("sinter-view", true));
  private volatile ReadablePolicies policies =
      (catalog, table, properties) ->
          Policy.of(List.of(new PolicyLayer(table.toString(), properties)));

  ReadableCatalog(MountedCatalogs mounts, CatalogPortSettings.Limits limits) {
    this.mounts = mounts;
    this.memory = new MetadataBudget(limits.metadataMemory());
    threads.allowCoreThreadTimeOut(true);
  }

  void setPolicies(ReadablePolicies known) {
    policies = known;
  }

  /** Throws an {@link HttpException} for a request to this catalog that a reader has no need of. */
  static void requireAllowed(CatalogRequest call) {
    if (call.isReadable() && !CatalogRequest.isRead(call.request()) && !isReadersPost(call)) {
      throw new HttpException(
          403,
          "ForbiddenException",
          "This catalog is read-only, and plans no scans. For those, use the same URI without "
              + CatalogPort.READABLE_PATH
              + ".");
    }
  }

  private static boolean isReadersPost(CatalogRequest call) {
    List<String> names = call.route().variables();
    return call.request().method().equals(HttpMethod.POST)
        && call.route().kind() == RestRoute.Kind.OTHER
        && (OTHER_POSTS.contains(CatalogRequest.pathOf(call.uri()))
            || (names.size() == 3 && POSTS_ON_A_TABLE.contains(names.get(2))));
  }

  static boolean loadsTable(CatalogRequest call) {
    return call.isReadable()
        && call.request().method().equals(HttpMethod.GET)
        && RestRoute.ofTableLoad(CatalogRequest.pathOf(call.uri())) != null;
  }

  Future<Reply> load(CatalogRequest call, UpstreamCommit.Transport transport) {
    // The same version of a table can give another answer later, so no copy of the client's will
    // do.
    MultiMap headers =
        ForwardedHeaders.withoutBody(call.headers()).remove(HttpHeaders.IF_NONE_MATCH);
    try {
      return Future.fromCompletionStage(
          CompletableFuture.supplyAsync(() -> answer(call, headers, transport), threads),
          Vertx.currentContext());
    } catch (RejectedExecutionException e) {
      return Future.failedFuture(RequestRejector.unavailable("too many loads are waiting"));
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private Reply answer(CatalogRequest call, MultiMap headers, UpstreamCommit.Transport transport) {
    RestRoute route = requireNonNull(RestRoute.ofTableLoad(CatalogRequest.pathOf(call.uri())));
    MountedCatalog owner = mounts.catalogFor(call.mount(), route, TenantHeaders.ofRequest(headers));
    TableIdentifier name = nameOf(route, owner);
    UpstreamReplies replies = new UpstreamReplies(call.mount(), memory, UpstreamFault::replyToRead);
    Reply reply = null;
    try {
      String uri = withAllSnapshots(call.uri());
      reply =
          replies.load(
              name,
              WAIT_FOR_MEMORY,
              () -> transport.send(HttpMethod.GET, uri, headers, Buffer.buffer()));
      if (reply.ok()) {
        LoadedTable table = reply.table();
        reply =
            table == null
                ? Reply.error(502, "BadGatewayException", "The catalog's answer holds no table.")
                : new ReadableTable(name, table)
                    .answer(reply, () -> policyOf(owner, name, table), Instant.now());
        if (reply.status() == 503) {
          // The reader may have come before the first poll.
          owner.publishEvent(new CatalogEvent.Changed(name));
        }
      }
      return reply;
    } finally {
      replies.close(reply);
    }
  }

  private static TableIdentifier nameOf(RestRoute route, MountedCatalog owner) {
    try {
      return route.table(owner.prefixes);
    } catch (IllegalArgumentException e) {
      throw HttpException.badRequest("Cannot read the table's name in the path.");
    }
  }

  private Optional<Policy> policyOf(MountedCatalog owner, TableIdentifier name, LoadedTable table) {
    try {
      return Optional.of(policies.of(owner.name, name, table.metadata().properties()));
    } catch (RuntimeException e) {
      // The cause can name another's settings, so only an admin gets it, in the table's document.
      return Optional.empty();
    }
  }

  /** Without the history, nothing shows how far the view is behind. */
  private static String withAllSnapshots(String uri) {
    return uri.replaceFirst("([?&]snapshots=)[^&]*", "$1all");
  }
}
