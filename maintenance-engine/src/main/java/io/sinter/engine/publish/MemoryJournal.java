package io.sinter.engine.publish;

import io.sinter.engine.rewrite.Staged;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A journal that ends with its process. After a crash, its run's files are orphans. */
public final class MemoryJournal implements Journal {
  private final Set<String> created = new LinkedHashSet<>();
  private final Map<String, Staged> staged = new LinkedHashMap<>();
  private final Map<Long, Receipt> open = new LinkedHashMap<>();
  private final List<Receipt> landed = new ArrayList<>();

  @Override
  public synchronized void creating(String location) {
    created.add(location);
  }

  @Override
  public synchronized void stage(Staged work) {
    staged.put(work.id(), work);
  }

  @Override
  public synchronized void drop(Staged work) {
    staged.remove(work.id());
  }

  @Override
  public synchronized List<Staged> pending() {
    return staged.values().stream()
        .filter(
            work ->
                open.values().stream().noneMatch(receipt -> receipt.staged().contains(work.id())))
        .toList();
  }

  @Override
  public synchronized void open(Receipt receipt) {
    open.put(receipt.snapshotId(), receipt);
  }

  @Override
  public synchronized List<Receipt> openReceipts() {
    return List.copyOf(open.values());
  }

  @Override
  public synchronized List<Receipt> landedReceipts() {
    return List.copyOf(landed);
  }

  @Override
  public synchronized void settle(Receipt receipt, boolean hasLanded) {
    if (open.remove(receipt.snapshotId()) != null && hasLanded) {
      landed.add(receipt);
      receipt.staged().forEach(staged::remove);
      forget(receipt.files());
    }
  }

  @Override
  public synchronized List<String> unused() {
    Set<String> unused = new LinkedHashSet<>(created);
    open.values().forEach(receipt -> receipt.files().forEach(unused::remove));
    staged.values().forEach(work -> work.files().forEach(unused::remove));
    return List.copyOf(unused);
  }

  @Override
  public synchronized void forget(Collection<String> locations) {
    locations.forEach(created::remove);
  }

  /** The receipts that are open or have landed. */
  public synchronized List<Receipt> receipts() {
    return Stream.concat(landed.stream(), open.values().stream()).toList();
  }
}
