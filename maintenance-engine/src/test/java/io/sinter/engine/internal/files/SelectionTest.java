package io.sinter.engine.internal.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.internal.files.RandomSnapshot.FileType;
import io.sinter.engine.internal.files.RandomSnapshot.Listing;
import io.sinter.testing.Seeds;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Try more seeds with {@code -Dseeds=500}, or one with {@code -Dfirst-seed=N -Dseeds=1}. */
class SelectionTest {
  private RandomSnapshot model;

  static LongStream seeds() {
    return Seeds.range(4, 40);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void selectionAnswersAsTheWholeTableWould(long seed) throws IOException {
    Random random = new Random(seed * 7919);
    model = new RandomSnapshot(random);
    // With 12, only manifests of up to three files are cached whole.
    SnapshotFiles whole =
        new SnapshotFilesCache(seed % 2 == 0 ? 12 : 1000).of(model.table, model.snapshot);
    for (int round = 0; round < 8; round++) {
      int oneIn = 1 + random.nextInt(10);
      Set<String> paths =
          Stream.concat(model.data.stream(), model.deletes.stream())
              .filter(one -> random.nextInt(oneIn) == 0)
              .map(Listing::path)
              .collect(Collectors.toSet());
      SnapshotFiles files = whole.select(paths);
      checkDataFiles(files, paths);
      checkRemoval(files, paths);
      checkTargets(files, paths);
      assertThat(
              numbers(
                  whole.listingsOf(paths).values().stream()
                      .flatMap(listed -> listed.files().stream())
                      .toList()))
          .isEqualTo(where(one -> paths.contains(one.path())));
    }
  }

  private void checkDataFiles(SnapshotFiles files, Set<String> paths) {
    assertThat(numbers(files.dataFiles()))
        .isEqualTo(where(one -> one.type() == FileType.DATA && paths.contains(one.path())));
    for (DataFile file : files.dataFiles()) {
      Listing listing = listingOf(file);
      List<DeleteFile> applying = new ArrayList<>(files.deletes().positionDeletesOf(file));
      applying.addAll(files.deletes().equalityDeletesOf(file));
      assertThat(numbers(applying))
          .as("the deletes of %s among %s", listing, model.deletes)
          .isEqualTo(where(one -> model.applies(one, listing)));
      assertThat(files.isListedTwice(file.location()))
          .isEqualTo(where(one -> one.path().equals(listing.path())).size() > 1);
    }
    assertThat(files.isLive("gone")).isFalse();
    for (Listing other : model.data.subList(0, 3)) {
      assertThat(files.isLive(other.path())).isTrue();
      if (!paths.contains(other.path())) {
        assertThatThrownBy(() -> files.dataFile(other.path())).hasMessageContaining("selected");
      }
    }
  }

  /** What a rewrite of the selected data files would drop. */
  private void checkRemoval(SnapshotFiles files, Set<String> paths) {
    DeleteIndex staying = files.deletes().forDataFiles(file -> false);
    Predicate<Listing> needed =
        deletes ->
            model.data.stream()
                .anyMatch(file -> !paths.contains(file.path()) && model.applies(deletes, file));
    Predicate<Listing> dead =
        deletes ->
            deletes.type() == FileType.VECTOR
                ? !needed.test(deletes)
                : model.deletes.stream()
                    .noneMatch(twin -> twin.path().equals(deletes.path()) && needed.test(twin));
    List<Long> inSight = numbers(files.deletes().all());

    assertThat(numbers(staying.removable(deletes -> !staying.hasTargets(deletes))))
        .isEqualTo(where(one -> inSight.contains(one.number()) && dead.test(one)));
    Set<String> locations =
        files.deletes().all().stream().map(DeleteFile::location).collect(Collectors.toSet());
    assertThat(inSight)
        .as("all listings of a path, and all vectors of a Puffin file")
        .isEqualTo(where(one -> locations.contains(one.path())));
  }

  private void checkTargets(SnapshotFiles files, Set<String> paths) {
    List<DeleteFile> equalities =
        files.deletes().all().stream().filter(DeleteIndex::isEquality).toList();
    Set<String> reached =
        model.data.stream()
            .filter(
                file -> equalities.stream().anyMatch(one -> model.applies(listingOf(one), file)))
            .map(Listing::path)
            .collect(Collectors.toSet());

    assertThat(numbers(files.withTargetsOf(equalities, 100).orElseThrow().dataFiles()))
        .isEqualTo(
            where(
                one ->
                    one.type() == FileType.DATA
                        && (paths.contains(one.path()) || reached.contains(one.path()))));
    assertThat(files.withTargetsOf(equalities, 0).isPresent())
        .isEqualTo(paths.containsAll(reached));
  }

  private Listing listingOf(ContentFile<?> file) {
    return Stream.concat(model.data.stream(), model.deletes.stream())
        .filter(one -> one.number() == numberOf(file))
        .findAny()
        .orElseThrow();
  }

  private List<Long> where(Predicate<Listing> wanted) {
    return Stream.concat(model.data.stream(), model.deletes.stream())
        .filter(wanted)
        .map(Listing::number)
        .sorted()
        .toList();
  }

  private static List<Long> numbers(Collection<? extends ContentFile<?>> files) {
    return files.stream().map(SelectionTest::numberOf).sorted().toList();
  }

  private static long numberOf(ContentFile<?> file) {
    return file instanceof DataFile ? file.fileSizeInBytes() : file.splitOffsets().get(0);
  }
}
