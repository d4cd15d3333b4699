package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.TableFiles;
import io.sinter.testing.ValueSearch;
import io.sinter.testing.outside.TestStores;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Table;

/** Searches tables and the store for an address, which is another in each test. */
abstract class ErasureFixture extends ServerFixture {

  /** Short and last in order, so that it is a bound in full. */
  String address() {
    return "z" + namespace + "@erase.me";
  }

  CommandResult erase(String table, String... flags) {
    Stream<String> command = Stream.of("erase", "--table", namespace + "." + table);
    return sinter(Stream.concat(command, Stream.of(flags)).toArray(String[]::new)).succeeded();
  }

  List<Path> inTable(Table table) {
    return ValueSearch.find(Path.of(table.location()), address());
  }

  /** In the database's files, with their free pages and write-ahead log. */
  List<Path> inStore() {
    return ValueSearch.find(folder.resolve("data"), address());
  }

  void assertErased(Table table) {
    assertThat(inTable(table)).isEmpty();
    assertThat(inStore()).isEmpty();
    assertThat(TestStores.dump(folder.resolve("data")))
        .doesNotContain(address(), address().replace("@", "%40"));
    assertThat(TableFiles.missing(table)).isEmpty();
  }
}
