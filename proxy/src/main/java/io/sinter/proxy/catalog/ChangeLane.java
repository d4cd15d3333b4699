package io.sinter.proxy.catalog;

import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.sinter.proxy.http.JsonBody;
import io.sinter.proxy.http.Refusal;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;

/** Takes each request that changes a catalog through its handler, on a thread of its own. */
final class ChangeLane {
  /** About what one value takes in a JSON tree, however few bytes spelt it. */
  private static final int BYTES_PER_VALUE = 64;

  private final Settings.Limits limits;
  private final Semaphore slots;
  private final Semaphore parsers = new Semaphore(Runtime.getRuntime().availableProcessors());
  private final ExecutorService threads =
      Executors.newCachedThreadPool(new DefaultThreadFactory("sinter-commit", true));

  ChangeLane(Settings.Limits limits) {
    this.limits = limits;
    this.slots = new Semaphore(limits.commits());
  }

  int active() {
    return limits.commits() - slots.availablePermits();
  }

  /** The result fails with a {@link Refusal} if nothing was sent. */
  Future<Reply> submit(
      Call call, Buffer body, BodyBudget.Share memory, ClientCommit.Transport transport) {
    if (!slots.tryAcquire()) {
      return Future.failedFuture(Refusals.unavailable("too many commits are in progress"));
    }
    Context eventLoop = Vertx.currentContext();
    try {
      return Future.fromCompletionStage(
          CompletableFuture.supplyAsync(() -> answer(call, body, memory, transport), threads)
              .whenComplete((reply, failure) -> slots.release()),
          eventLoop);
    } catch (RejectedExecutionException e) {
      slots.release();
      return Future.failedFuture(Refusals.unavailable("it is stopping"));
    }
  }

  /** Commits in progress go on. */
  ExecutorService close() {
    threads.shutdown();
    return threads;
  }

  private Reply answer(
      Call call, Buffer body, BodyBudget.Share memory, ClientCommit.Transport transport) {
    Mount mount = call.mount();
    Route.Kind kind = call.route().kind();
    if (mount.prefixes.foreign(call.route().prefix(), Tenant.ofRequest(call.request().headers()))) {
      ChangeRequest unread =
          new ChangeRequest(call.route(), mount.prefixes, MissingNode.getInstance());
      return new ClientCommit(call, body, unread, transport).forward();
    }

    ChangeRequest change =
        new ChangeRequest(call.route(), mount.prefixes, parse(call, body, memory));
    List<? extends CatalogEvent> events = change.events();
    ClientCommit commit = new ClientCommit(call, body, change, transport);
    Reply reply;
    if (commit.commits().isEmpty()) {
      if (kind == Route.Kind.COMMIT || kind == Route.Kind.TRANSACTION) {
        mount.meters.unreadCommits.increment();
      }
      reply = commit.forward();
    } else {
      reply = handle(mount, commit);
    }
    if (reply.ok() || commit.mayHaveLanded()) {
      events.forEach(mount::announce);
    }
    return reply;
  }

  private static Reply handle(Mount mount, ClientCommit commit) {
    try {
      return UnknownOutcome.settle(mount.handler.handle(commit));
    } catch (RuntimeException | Error e) {
      mount.handlerFailed(e);
      return commit.lastOrForward();
    }
  }

  /** A body that is not JSON is the catalog's to judge, and gives a missing node. */
  private JsonNode parse(Call call, Buffer body, BodyBudget.Share memory) {
    // A small body can expand, and is paid for only once it has, so few may do that at a time.
    parsers.acquireUninterruptibly();
    try {
      String encoding = call.request().getHeader(HttpHeaders.CONTENT_ENCODING);
      byte[] json = JsonBody.decode(body, encoding, limits.bodyBytes());
      memory.take(json.length + BYTES_PER_VALUE * values(json));
      return JsonBody.parse(json);
    } catch (StreamConstraintsException e) {
      throw Refusal.tooLarge("Cannot accept the body. " + e.getOriginalMessage() + ".");
    } catch (IOException e) {
      return MissingNode.getInstance();
    } finally {
      parsers.release();
    }
  }

  private static long values(byte[] json) {
    long count = 0;
    for (byte character : json) {
      if (character == ',' || character == '{' || character == '[') {
        count++;
      }
    }
    return count;
  }
}
