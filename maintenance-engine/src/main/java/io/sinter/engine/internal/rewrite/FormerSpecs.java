package io.sinter.engine.internal.rewrite;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;

/**
 * The partition specs out of which Sinter has moved rows of a data file. They are part of its name
 * and each rewrite hands them on, so they outlast snapshots, receipts and the store.
 */
public final class FormerSpecs {
  private static final Pattern IN_NAME =
      Pattern.compile("/sinter-[^/]*-from(\\d{1,9}(?:_\\d{1,9})*)-[^/]*$");

  private FormerSpecs() {}

  public static Set<Integer> of(DataFile file) {
    Matcher name = IN_NAME.matcher(file.location());
    return name.find()
        ? Stream.of(name.group(1).split("_")).map(Integer::valueOf).collect(Collectors.toSet())
        : Set.of();
  }

  /** What ends the label of files that hold the inputs' rows in this spec. It is mostly empty. */
  public static String label(List<DataFile> inputs, int specId) {
    Set<Integer> former = new TreeSet<>();
    for (DataFile input : inputs) {
      former.addAll(of(input));
      former.add(input.specId());
    }
    former.remove(specId);
    return former.isEmpty()
        ? ""
        : former.stream().map(String::valueOf).collect(joining("_", "-from", ""));
  }
}
