package io.sinter.cluster.member;

import static java.util.Objects.requireNonNull;

import com.hazelcast.cluster.Member;
import com.hazelcast.core.ExecutionCallback;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.HazelcastInstanceAware;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.Json;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One service that members ask of each other, as JSON through Hazelcast's executor. */
public final class Calls<Q, A> {
  private record Service(UnaryOperator<String> json) {}

  private final Cluster cluster;
  private final String name;
  private final Class<A> answer;

  Calls(Cluster cluster, String name, Class<Q> question, Class<A> answer, Function<Q, A> service) {
    this.cluster = cluster;
    this.name = name;
    this.answer = answer;
    cluster
        .hazelcast()
        .getUserContext()
        .put(name, new Service(json -> Json.write(service.apply(Json.read(json, question)))));
  }

  /** The result fails if the service does, or if the member leaves before it has answered. */
  public CompletableFuture<A> call(String memberId, Q question) {
    Member member = cluster.member(memberId).orElse(null);
    if (member == null) {
      return CompletableFuture.failedFuture(
          new IllegalStateException("The node has left the cluster."));
    }
    CompletableFuture<String> reply = new CompletableFuture<>();
    cluster
        .hazelcast()
        .getExecutorService(name)
        .submitToMember(
            new Call(name, Json.write(question)),
            member,
            new ExecutionCallback<String>() {
              @Override
              public void onResponse(String json) {
                reply.complete(json);
              }

              @Override
              public void onFailure(Throwable cause) {
                reply.completeExceptionally(cause);
              }
            });
    return reply.thenApply(json -> Json.read(json, answer));
  }

  /** The answers that come within the limit, by their members' ids. */
  public Map<String, A> callEach(List<Cluster.Peer> members, Q question, Duration limit) {
    Map<String, A> answers = new ConcurrentHashMap<>();
    CompletableFuture.allOf(
            members.stream()
                .map(
                    peer ->
                        call(peer.id(), question).thenAccept(one -> answers.put(peer.id(), one)))
                .toArray(CompletableFuture<?>[]::new))
        .orTimeout(limit.toNanos(), TimeUnit.NANOSECONDS)
        .handle((all, failure) -> true)
        .join();
    return Map.copyOf(answers);
  }

  private static final class Call
      implements Callable<String>, Serializable, HazelcastInstanceAware {
    private static final long serialVersionUID = 1;

    private final String service;
    private final String json;
    private transient @Nullable HazelcastInstance member;

    Call(String service, String json) {
      this.service = service;
      this.json = json;
    }

    @Override
    public void setHazelcastInstance(HazelcastInstance instance) {
      this.member = instance;
    }

    @Override
    public String call() {
      if (!(requireNonNull(member).getUserContext().get(service) instanceof Service found)) {
        throw new IllegalStateException("The node is still starting.");
      }
      try {
        return found.json().apply(json);
      } catch (RuntimeException | Error e) {
        // Only the text travels, since the caller reads no class that is not on its list.
        throw new IllegalStateException(Causes.describe(e));
      }
    }
  }
}
