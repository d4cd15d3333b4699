package io.sinter.engine.internal.protect;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The row-level writers that a table has had lately, and the statements that may be in progress on
 * it. They decide when a rewrite may be published.
 *
 * @param recent the one that committed last comes last
 * @param streak how many row-level commits in a row that one has made
 */
public record WriterActivity(List<Writer> recent, int streak, List<Statement> statements) {
  public static final WriterActivity NONE = new WriterActivity(List.of(), 0, List.of());

  /** Long enough to know a weekly job again. */
  public static final Duration MEMORY = Duration.ofDays(8);

  private static final Duration QUIET = Duration.ofSeconds(30);
  private static final int MARGIN = 3;
  private static final int KEPT = 8;
  private static final int KEPT_STATEMENTS = 64;

  /**
   * A row-level change that a writer committed, or tried to.
   *
   * @param length how long its statement ran, as far as the writer's loads show
   */
  public record Change(String writer, String sender, Instant time, Duration length) {}

  /**
   * A writer, with its last few commits.
   *
   * @param gaps the times between them
   * @param lengths how long their statements ran
   * @param lastLoad the last one that any node has told of
   */
  public record Writer(
      String id,
      String sender,
      Instant lastCommit,
      List<Duration> gaps,
      List<Duration> lengths,
      Instant lastLoad) {
    Instant quietAt() {
      return lastCommit.plus(max(QUIET, longest(gaps).multipliedBy(MARGIN)));
    }

    /**
     * How long maintenance stands back after this writer has loaded the table. A load may as well
     * begin a query, so a client that keeps loading and never commits is left gaps.
     */
    Duration timeAfterLoad(Instant time, Duration pauseAtNode) {
      Duration pause = min(pauseAtNode, Duration.between(lastLoad, time));
      Duration length = longest(lengths);
      Duration cycle = length.multipliedBy(MARGIN + 1L);
      boolean atWork = !time.isAfter(lastCommit.plus(max(QUIET, cycle)));
      return atWork || pause.compareTo(cycle) > 0
          ? max(length.multipliedBy(MARGIN), min(QUIET, pause.dividedBy(2)))
          : Duration.ZERO;
    }

    boolean isKnownAs(String client, Instant time) {
      return sender.equals(client) && !time.isAfter(lastCommit.plus(MEMORY));
    }

    Writer withLoad(Instant time) {
      return time.isAfter(lastLoad)
          ? new Writer(id, sender, lastCommit, gaps, lengths, time)
          : this;
    }
  }

  /**
   * A statement that has not committed yet.
   *
   * @param owner a writer, or the sender or connection of a client that may be one
   * @param until when maintenance stops waiting for it
   * @param exclusiveUntil until when no rewrite may piggyback on another writer either
   */
  public record Statement(String owner, Instant until, Instant exclusiveUntil) {}

  public WriterActivity withCommit(Change change, Duration maxWait) {
    return withChange(change, maxWait, Math.min(streakOf(change.writer()) + 1, KEPT))
        .withoutStatementsOf(Set.of(change.writer()))
        .withNextStatement(change, maxWait);
  }

  /** A change that its writer has built. It may yet fail in the client, and never be sent. */
  public WriterActivity withAttempt(Change change, Duration maxWait) {
    return hasCommittedSince(change.writer(), change.time())
        ? this
        : withChange(change, maxWait, streakOf(change.writer())).withNextStatement(change, maxWait);
  }

  /**
   * A writer has planned a row-level statement, whose length nothing foretells. The statement may
   * also never commit, so it keeps rewrites from other writers' commits for only half the wait.
   */
  public WriterActivity withScan(String writer, Instant time, Duration maxWait) {
    if (hasCommittedSince(writer, time)) {
      return this;
    }
    Instant exclusiveUntil =
        openStatement(writer, time)
            .map(Statement::exclusiveUntil)
            .filter(earlier -> !earlier.equals(Instant.EPOCH))
            .orElse(time.plus(maxWait.dividedBy(2)));
    return with(new Statement(writer, time.plus(maxWait), exclusiveUntil), time);
  }

  /** A sender has loaded the table after {@code pause}. That matters if it is a known writer's. */
  public WriterActivity withLoad(String sender, Instant time, Duration pause, Duration maxWait) {
    Duration expected =
        longest(
            recent.stream()
                .filter(writer -> writer.isKnownAs(sender, time))
                .map(writer -> writer.timeAfterLoad(time, pause))
                .toList());
    List<Writer> writers =
        recent.stream()
            .map(writer -> writer.isKnownAs(sender, time) ? writer.withLoad(time) : writer)
            .toList();
    return new WriterActivity(writers, streak, statements)
        .withPossibleStatement(sender, time, min(expected, maxWait));
  }

  /** A client may have lost a statement of this length to a rewrite, and may run it again. */
  public WriterActivity withPossibleRetry(
      String owner, Instant time, Duration length, Duration maxWait) {
    return withPossibleStatement(
        owner, time, min(max(QUIET, length.multipliedBy(MARGIN)), maxWait));
  }

  public WriterActivity withoutStatementsOf(Collection<String> owners) {
    return new WriterActivity(
        recent,
        streak,
        statements.stream().filter(open -> !owners.contains(open.owner())).toList());
  }

  /** When the last of the writers will have been quiet for long enough to be disturbed. */
  public Instant quietAt() {
    return recent.stream().map(Writer::quietAt).max(Comparator.naturalOrder()).orElse(Instant.MIN);
  }

  /** Whether a commit of maintenance could make a statement fail. */
  public boolean isBusy(Instant now) {
    return now.isBefore(quietAt())
        || statements.stream().anyMatch(open -> now.isBefore(open.until()));
  }

  /**
   * Whether a rewrite should piggyback on the commit that was noted last. That breaks any other
   * writer's statement in progress, so it must be the only one at work, or have taken over.
   */
  public boolean allowsPiggyback(Instant now) {
    return statements.stream().noneMatch(open -> now.isBefore(open.exclusiveUntil()))
        && (streak > 1
            || recent.stream().filter(writer -> writer.quietAt().isAfter(now)).count() == 1);
  }

  /** A gap above {@code maxWait} is a quiet spell, which says nothing of the writer's pace. */
  private WriterActivity withChange(Change change, Duration maxWait, int newStreak) {
    List<Duration> gaps = new ArrayList<>();
    List<Duration> lengths = new ArrayList<>();
    List<Writer> writers = new ArrayList<>();
    for (Writer writer : recent) {
      if (!writer.id().equals(change.writer())) {
        writers.add(writer);
        continue;
      }
      lengths.addAll(writer.lengths());
      Duration gap = Duration.between(writer.lastCommit(), change.time());
      if (gap.compareTo(maxWait) <= 0) {
        gaps.addAll(writer.gaps());
        gaps.add(gap);
      }
    }
    lengths.add(min(change.length(), maxWait));
    writers.add(
        new Writer(
            change.writer(),
            change.sender(),
            change.time(),
            last(gaps, KEPT),
            last(lengths, KEPT),
            change.time()));
    return new WriterActivity(last(writers, KEPT), newStreak, statements);
  }

  /** The next one can begin at once, with no pause that would draw attention to its load. */
  private WriterActivity withNextStatement(Change change, Duration maxWait) {
    return withLoad(change.sender(), change.time(), Duration.ZERO, maxWait);
  }

  private WriterActivity withPossibleStatement(String owner, Instant time, Duration length) {
    Instant until = time.plus(length);
    Statement open = openStatement(owner, time).orElse(new Statement(owner, time, Instant.EPOCH));
    return until.isAfter(open.until())
        ? with(new Statement(owner, until, open.exclusiveUntil()), time)
        : this;
  }

  private WriterActivity with(Statement statement, Instant now) {
    Stream<Statement> others =
        statements.stream()
            .filter(open -> open.until().isAfter(now) && !open.owner().equals(statement.owner()));
    return new WriterActivity(
        recent,
        streak,
        last(Stream.concat(others, Stream.of(statement)).toList(), KEPT_STATEMENTS));
  }

  private Optional<Statement> openStatement(String owner, Instant now) {
    return statements.stream()
        .filter(open -> open.owner().equals(owner) && open.until().isAfter(now))
        .findAny();
  }

  /** A report takes a slower path than a commit, which can therefore overtake it. */
  private boolean hasCommittedSince(String id, Instant time) {
    return recent.stream()
        .anyMatch(writer -> writer.id().equals(id) && writer.lastCommit().isAfter(time));
  }

  private int streakOf(String id) {
    return !recent.isEmpty() && recent.get(recent.size() - 1).id().equals(id) ? streak : 0;
  }

  private static Duration longest(List<Duration> times) {
    return times.stream().max(Comparator.naturalOrder()).orElse(Duration.ZERO);
  }

  private static Duration max(Duration one, Duration other) {
    return one.compareTo(other) > 0 ? one : other;
  }

  private static Duration min(Duration one, Duration other) {
    return one.compareTo(other) < 0 ? one : other;
  }

  private static <T> List<T> last(List<T> items, int count) {
    return List.copyOf(items.subList(Math.max(0, items.size() - count), items.size()));
  }
}
