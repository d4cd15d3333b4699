package io.sinter.engine.internal.protect;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Joins the appends that happen to wait together. Several batches may be on their way at once. */
final class SimulatedAppendQueue {
  private record Waiting(
      CommitRequest commit,
      Consumer<Boolean> onLanding,
      CompletableFuture<Optional<CatalogResponse>> answer) {}

  private final Simulation simulation;
  private final List<Waiting> waiting = new ArrayList<>();

  SimulatedAppendQueue(Simulation simulation) {
    this.simulation = simulation;
  }

  /** Empty if the append must go by itself. {@code lines} gives a line that reports what landed. */
  Optional<CatalogResponse> pass(
      String name,
      CommitRequest commit,
      Consumer<Boolean> onLanding,
      Function<Consumer<List<CommitRequest>>, FakeCommitHost.Line> lines) {
    Waiting own = new Waiting(commit, onLanding, new CompletableFuture<>());
    waiting.add(own);
    simulation.scheduler.linger();
    simulation.scheduler.linger();
    if (waiting.contains(own)) {
      List<Waiting> batch = List.copyOf(waiting);
      waiting.clear();
      if (batch.size() == 1) {
        return Optional.empty();
      }
      simulation.trace.add(name + " takes " + (batch.size() - 1) + " along");
      commit(batch, lines.apply(sent -> landed(batch, sent.get(0))));
    }
    while (!own.answer().isDone()) {
      simulation.scheduler.pause();
    }
    return own.answer().join();
  }

  private void commit(List<Waiting> batch, FakeCommitHost.Line line) {
    FakeCommitHost.Line used =
        simulation.planted == Simulation.Fault.BATCH_LOSES_AN_APPEND
            ? new FakeCommitHost.Line(
                (sent, transaction) -> line.commit().apply(withoutLast(sent.get(0)), false),
                line.load())
            : line;
    try {
      List<Optional<CatalogResponse>> answers =
          simulation.host.passTogether(batch.stream().map(Waiting::commit).toList(), used);
      IntStream.range(0, batch.size())
          .forEach(index -> batch.get(index).answer().complete(answers.get(index)));
    } finally {
      batch.forEach(one -> one.answer().complete(Optional.of(CatalogResponse.UNKNOWN)));
    }
  }

  private void landed(List<Waiting> batch, CommitRequest sent) {
    for (ClientSnapshot snapshot : sent.snapshots()) {
      Waiting one =
          batch.stream()
              .filter(each -> each.commit().snapshotIds().contains(snapshot.id()))
              .findAny()
              .orElseThrow();
      one.onLanding().accept(!one.commit().snapshots().contains(snapshot));
    }
    simulation.saw(sent.snapshots().size() > 1 ? "joined appends" : "batch of one");
    if (sent.snapshots().size() < batch.size()) {
      simulation.saw("append left out of a batch");
    }
  }

  private static List<CommitRequest> withoutLast(CommitRequest sent) {
    ObjectNode json = sent.json().deepCopy();
    ArrayNode updates = json.withArrayProperty("updates");
    if (updates.size() > 2) {
      updates.remove(updates.size() - 1);
      updates.remove(updates.size() - 1);
    }
    return List.of(new CommitRequest(sent.table(), json));
  }
}
