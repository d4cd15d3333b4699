package io.sinter.engine.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoadedTableTest {
  private static final String COLUMN = "{'id':%d,'name':'c%1$d','required':false,'type':'int'}";

  @Test
  void givesWhatAWholeTreeGives() throws IOException {
    String metadata = metadata(COLUMN.formatted(1), 1000);
    String answer = answer(metadata, "secret");

    LoadedTable loaded = read("t", answer, 8 << 20);

    assertThat(loaded.json().toString()).isEqualTo(new ObjectMapper().readTree(answer).toString());
    assertThat(UTF_8.decode(loaded.metadataJson()).toString()).isEqualTo(metadata);
    assertThat(TableMetadataParser.toJson(loaded.metadata()))
        .isEqualTo(TableMetadataParser.toJson(TableMetadataParser.fromJson(metadata)));
    assertThat(loaded.snapshots())
        .hasSize(1000)
        .startsWith(new LoadedTable.SnapshotLink(1, null), new LoadedTable.SnapshotLink(2, 1L));
  }

  @Test
  void onlyTheSameMetadataOfTheSameTableIsShared() throws IOException {
    String three = metadata(COLUMN.formatted(1), 3);
    TableMetadata first = read("t", answer(three, "mine"), 1 << 20).metadata();

    assertThat(read("t", answer(three, "yours"), 1 << 20).metadata()).isSameAs(first);
    assertThat(read("t elsewhere", answer(three, "mine"), 1 << 20).metadata()).isNotSameAs(first);
    // A catalog may show another client less under the same metadata-location.
    String two = metadata(COLUMN.formatted(1), 2);
    assertThat(read("t", answer(two, "yours"), 1 << 20).metadata().snapshots()).hasSize(2);
  }

  @Test
  void answerThatCannotFitIsMeasuredAndNeitherKeptNorParsed() {
    byte[] notJson = "x".repeat(3 << 20).getBytes(UTF_8);
    List<Long> held = new ArrayList<>();

    assertThatThrownBy(
            () ->
                LoadedTable.read(
                    "table a.b", new ByteArrayInputStream(notJson), 1 << 20, held::add))
        .isInstanceOf(MetadataTooLargeException.class)
        .hasMessageContainingAll("table a.b", "3.0MB of JSON", "1.0MB", "metadata-memory");
    assertThat(held).allMatch(bytes -> bytes <= 1 << 20).endsWith(0L);
  }

  @Test
  void longNameAboveManyFieldsCountsOnceForEach() throws IOException {
    String fields = IntStream.range(2, 1002).mapToObj(COLUMN::formatted).collect(joining(","));
    String struct = "{'id':1,'type':{'type':'struct','fields':[%s]},'required':false,'name':'%s'}";

    assertThat(
            read("t", answer(metadata(struct.formatted(fields, "s"), 1), ""), 1 << 20).metadata())
        .isNotNull();
    String swollen = answer(metadata(struct.formatted(fields, "s".repeat(5000)), 1), "");
    assertThatThrownBy(() -> read("t", swollen, 1 << 20))
        .isInstanceOf(MetadataTooLargeException.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "[]",
        "<html>",
        "{\"metadata\":{\"snapshots\":[1]}}",
        "{\"metadata\":{\"snapshots\":[{\"snapshot-id\":1",
        "{\"metadata\":{\"schemas\":[{\"fields\":["
      })
  void anythingElseIsAnError(String answer) {
    assertThatThrownBy(() -> read("t", answer, 1 << 20)).isInstanceOf(IOException.class);
  }

  private static LoadedTable read(String table, String answer, long room) throws IOException {
    return LoadedTable.read(
        table, new ByteArrayInputStream(answer.getBytes(UTF_8)), room, bytes -> {});
  }

  private static String answer(String metadata, String token) {
    return "{ \"metadata-location\":\"/t/1.json\",\n\"metadata\" : %s ,\"config\":{\"token\":\"%s\"}}"
        .formatted(metadata, token);
  }

  private static String metadata(String columns, int snapshots) {
    String snapshot =
        " {'summary':{'operation':'append','snapshot-id':'é}'},'snapshot-id':%d,%s'sequence-number':%1$d,'timestamp-ms':1,'manifest-list':'/t/%1$d'}\n";
    return """
        {'format-version':2,'table-uuid':'9c12d441-03fe-4693-9a96-a0705ddf69c1','location':'/t',
         'last-sequence-number':%d,'last-updated-ms':1,'last-column-id':2000,'current-schema-id':0,
         'schemas':[{'type':'struct','schema-id':0,'fields':[%s]}],'default-spec-id':0,
         'partition-specs':[{'spec-id':0,'fields':[]}],'last-partition-id':999,'unknown':[1,null],
         'default-sort-order-id':0,'sort-orders':[{'order-id':0,'fields':[]}],'snapshot-log':[],
         'snapshots':[%s]}"""
        .formatted(
            snapshots,
            columns,
            IntStream.rangeClosed(1, snapshots)
                .mapToObj(
                    id ->
                        snapshot.formatted(
                            id, id == 1 ? "" : "'parent-snapshot-id':" + (id - 1) + ","))
                .collect(joining(",")))
        .replace('\'', '"');
  }
}
