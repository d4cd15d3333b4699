package io.sinter.engine.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a job would do now. A run of the job decides with the same code. */
public interface Preview {
  /** Whether a run would act. */
  enum Verdict {
    WORK,
    NOTHING,
    /** The run would fail. The preview still shows what is at stake, if it can. */
    REFUSED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * A partition that a compaction would work on.
   *
   * @param files the data files to rewrite
   * @param gain how many fewer data and delete files the partition is expected to have
   */
  record PartitionWork(String partition, int files, long bytes, int deleteFiles, long gain) {
    /** The partition for people. In {@link #partition}, its values are URL-encoded. */
    @JsonProperty
    public String partitionLabel() {
      return labelOf(partition);
    }

    public static String labelOf(String partition) {
      return URLDecoder.decode(partition, StandardCharsets.UTF_8);
    }
  }

  default Verdict verdict() {
    return code() == null
        ? Verdict.WORK
        : code() == ReasonCode.REFUSED ? Verdict.REFUSED : Verdict.NOTHING;
  }

  /** Why a run would not act, or null if it would. */
  @Nullable ReasonCode code();

  /** What a run would do, or why it would not act. */
  String summary();

  /** Totals by name, such as {@code snapshots}, {@code files}, {@code bytes} and {@code rows}. */
  Map<String, Long> counts();

  List<PartitionWork> partitions();

  /** The ids of the snapshots that would expire. */
  List<Long> snapshots();

  /** The files that a cleanup job would delete from storage, or take out of the table. */
  List<SizedFile> files();

  /** What would be left alone although it needs work, and why. */
  List<String> warnings();
}
