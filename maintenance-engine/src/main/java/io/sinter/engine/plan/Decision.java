package io.sinter.engine.plan;

import java.util.List;

/** What a run would do now, or why it would do nothing. */
public sealed interface Decision {
  /**
   * There is work.
   *
   * @param warnings what is left alone although it needs work, and why
   */
  record Work(List<Group> groups, List<Candidate> partitions, List<String> warnings)
      implements Decision {}

  record Skip(String reason) implements Decision {}

  /**
   * A partition that qualifies.
   *
   * @param files the data files to rewrite
   * @param gain how many fewer data and delete files it is expected to have
   */
  record Candidate(String partition, int files, long bytes, int deleteFiles, long gain) {}
}
