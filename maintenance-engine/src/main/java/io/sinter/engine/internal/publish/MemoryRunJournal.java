package io.sinter.engine.internal.publish;

import io.sinter.engine.internal.rewrite.StagedWork;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A journal that ends with its process. After a crash, its run's files are orphans. */
public final class MemoryRunJournal implements RunJournal {
  private final Set<String> created = new LinkedHashSet<>();
  private final Map<String, StagedWork> staged = new LinkedHashMap<>();
  private final Map<Long, CommitReceipt> open = new LinkedHashMap<>();
  private final List<CommitReceipt> landed = new ArrayList<>();

  @Override
  public synchronized void recordNewFiles(List<String> locations) {
    created.addAll(locations);
  }

  @Override
  public synchronized void stageAll(List<StagedWork> work) {
    work.forEach(group -> staged.put(group.id(), group));
  }

  @Override
  public synchronized void drop(StagedWork work) {
    staged.remove(work.id());
  }

  @Override
  public synchronized List<StagedWork> pending() {
    return staged.values().stream()
        .filter(
            work ->
                open.values().stream().noneMatch(receipt -> receipt.staged().contains(work.id())))
        .toList();
  }

  @Override
  public synchronized void openReceipt(CommitReceipt receipt) {
    open.put(receipt.snapshotId(), receipt);
  }

  @Override
  public synchronized List<CommitReceipt> openReceipts() {
    return List.copyOf(open.values());
  }

  @Override
  public synchronized List<CommitReceipt> committedReceipts() {
    return List.copyOf(landed);
  }

  @Override
  public synchronized void resolve(CommitReceipt receipt, boolean hasLanded) {
    if (open.remove(receipt.snapshotId()) != null && hasLanded) {
      landed.add(receipt);
      receipt.staged().forEach(staged::remove);
      forgetFiles(receipt.files());
    }
  }

  @Override
  public synchronized List<String> unusedFiles() {
    Set<String> unused = new LinkedHashSet<>(created);
    open.values().forEach(receipt -> receipt.files().forEach(unused::remove));
    staged.values().forEach(work -> work.files().forEach(unused::remove));
    return List.copyOf(unused);
  }

  @Override
  public synchronized void forgetFiles(Collection<String> locations) {
    locations.forEach(created::remove);
  }

  /** The receipts that are open or have landed. */
  public synchronized List<CommitReceipt> receipts() {
    return Stream.concat(landed.stream(), open.values().stream()).toList();
  }
}
