package io.sinter.engine.internal.foreign;

import static io.sinter.engine.api.RunType.FULL;
import static io.sinter.engine.internal.foreign.Schemas.field;
import static io.sinter.engine.internal.foreign.Schemas.list;
import static io.sinter.engine.internal.foreign.Schemas.map;
import static io.sinter.engine.internal.foreign.Schemas.struct;
import static io.sinter.engine.internal.foreign.Schemas.type;
import static org.apache.iceberg.FileFormat.PARQUET;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import java.io.IOException;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What only older writers store, as the backward-compatibility rules of parquet-format's
 * LogicalTypes.md describe it.
 */
class OldLayoutsIT {
  @RegisterExtension static final ImportFixture IMPORTS = new ImportFixture();

  private static final int ROWS = 200;

  static Stream<Arguments> layouts() {
    return Stream.of(
        argumentSet(
            "list rule 1: a repeated primitive",
            list(type("int")),
            "optional group v (LIST) = 2 { repeated int32 element = 3; }"),
        argumentSet(
            "list rule 1, required and widened",
            list(type("long")),
            "required group v (LIST) = 2 { repeated int32 array = 3; }"),
        argumentSet(
            "list rule 2: a repeated group of several fields",
            list(struct(field("str", "string"), field("num", "int"))),
            """
            optional group v (LIST) = 2 { repeated group element = 3 {
              required binary str (STRING) = 4; optional int32 num = 5; } }"""),
        argumentSet(
            "list rule 3: a repeated list",
            list(list(type("int"))),
            """
            optional group v (LIST) = 2 { repeated group array (LIST) = 3 {
              repeated int32 array = 4; } }"""),
        argumentSet(
            "list rule 3: a repeated group of one repeated field",
            list(struct(field("nums", list(type("int"))))),
            "optional group v (LIST) = 2 { repeated group bag = 3 { repeated int32 nums = 4; } }"),
        argumentSet(
            "list rule 4: a group named array",
            list(struct(field("str", "string"))),
            """
            optional group v (LIST) = 2 { repeated group array = 3 {
              required binary str (STRING) = 4; } }"""),
        argumentSet(
            "list rule 4: a group named after its list",
            list(struct(field("str", "string"))),
            """
            optional group v (LIST) = 2 { repeated group v_tuple = 3 {
              optional binary str (STRING) = 4; } }"""),
        argumentSet(
            "list rule 5: other names",
            list(type("string")),
            """
            optional group v (LIST) = 2 { repeated group element {
              optional binary str (STRING) = 3; } }"""),
        argumentSet(
            "list rule 5: Hive's names",
            list(struct(field("num", "int"))),
            """
            optional group v (LIST) = 2 { repeated group bag {
              optional group array_element = 3 { optional int32 num = 4; } } }"""),
        argumentSet("a bare repeated primitive", list(type("int")), "repeated int32 v = 2;"),
        argumentSet(
            "a bare repeated group of one field",
            list(struct(field("num", "int"))),
            "repeated group v = 2 { optional int32 num = 4; }"),
        argumentSet(
            "bare repeated fields inside each other",
            struct(
                field(
                    "phones",
                    list(struct(field("kind", "string"), field("digits", list(type("long"))))))),
            """
            optional group v = 2 { repeated group phones = 3 {
              optional binary kind (STRING) = 5; repeated int64 digits = 6; } }"""),
        argumentSet(
            "a map with other names",
            map(type("string"), type("int")),
            """
            optional group v (MAP) = 2 { repeated group map {
              required binary str (STRING) = 3; required int32 num = 4; } }"""),
        argumentSet(
            "a map whose key is named value",
            map(type("int"), type("int")),
            """
            optional group v (MAP) = 2 { repeated group key_value {
              required int32 value = 3; required int32 key = 4; } }"""),
        argumentSet(
            "MAP_KEY_VALUE in place of MAP",
            map(type("string"), type("int")),
            """
            optional group v (MAP_KEY_VALUE) = 2 { repeated group map {
              required binary key (STRING) = 3; optional int32 value = 4; } }"""),
        argumentSet(
            "MAP_KEY_VALUE inside MAP, with old lists as values",
            map(type("string"), list(type("int"))),
            """
            required group v (MAP) = 2 { repeated group map (MAP_KEY_VALUE) {
              required binary key (STRING) = 3;
              optional group value (LIST) = 4 { repeated int32 array = 5; } } }"""),
        argumentSet(
            "a map with no value field",
            map(type("int"), type("string")),
            "optional group v (MAP) = 2 { repeated group key_value { required int32 key = 3; } }"),
        argumentSet(
            "an old list of maps",
            list(map(type("string"), type("int"))),
            """
            optional group v (LIST) = 2 { repeated group list {
              required group array (MAP) = 3 { repeated group map (MAP_KEY_VALUE) {
                required binary key (STRING) = 4; optional int32 value = 5; } } } }"""));
  }

  @ParameterizedTest
  @MethodSource("layouts")
  void layoutIsReadByFieldIds(Type type, String layout) throws IOException {
    ImportedTable table = IMPORTS.table(Schemas.withId(field("v", type)));

    assertKept(table, ExampleFiles.schema(layout));
  }

  @ParameterizedTest
  @MethodSource("layouts")
  void layoutIsReadByANameMappingAndSorted(Type type, String layout) throws IOException {
    ImportedTable table = IMPORTS.table(Schemas.withId(field("v", type))).withNameMapping();
    table.table().replaceSortOrder().desc("id").commit();

    assertKept(table, ExampleFiles.schemaWithoutIds(layout));
  }

  @Test
  void bitPackedLevelsAreRead() throws IOException {
    MessageType schema =
        ExampleFiles.schema(
            """
            optional int32 flat = 2;
            optional group deep (LIST) = 3 { repeated group list { optional group element (LIST) = 4 {
              repeated group list { optional binary element (STRING) = 5; } } } }""");
    String usual =
        ExampleFiles.write(
            IMPORTS.newPath(PARQUET),
            ExampleFiles.randomRows(schema, ROWS),
            writer -> writer.withDictionaryEncoding(false).withPageRowCountLimit(ROWS / 2));
    ImportedTable table =
        IMPORTS.table(
            Schemas.withId(field("flat", "int"), field("deep", list(list(type("string"))))));
    String packed = BitPackedLevels.copy(usual, IMPORTS.newPath(PARQUET));
    table.append(List.of(table.entry(packed, ROWS).build()));

    // PyArrow unpacks such levels from the wrong end of each byte, so it reads the original.
    table.assertRewritesTo(FULL, IMPORTS.rowsOf(usual));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          binary v (ENUM)          | string        | 0 | 72 24930
          binary v (BSON)          | binary        | 0 | -1 0
          binary v (DECIMAL(30,2)) | decimal(9,3)  | 0 | -1 127 128 -128 -129 99999999
          binary v (DECIMAL(38,0)) | decimal(38,0) | 16 | -99999999999999999999999999999999999999 0
          fixed_len_byte_array(16) v (DECIMAL(9,2)) | decimal(9,2) | 16 | -999999999 1
          """)
  void annotatedBytesThatPyArrowDoesNotWriteAreKept(
      String stored, String type, int width, String numbers) throws IOException {
    MessageType schema = ExampleFiles.schema("optional " + stored + " = 2;");
    List<Group> rows =
        Stream.of(numbers.split(" "))
            .map(number -> signExtended(new BigInteger(number), width))
            .map(bytes -> new SimpleGroup(schema).append("id", 0L).append("v", bytes))
            .toList();
    ImportedTable table = IMPORTS.table(Schemas.withId(field("v", type)));
    table.register(List.of(ExampleFiles.write(IMPORTS.newPath(PARQUET), rows)));

    table.assertKeepsRows(FULL);
  }

  private static Binary signExtended(BigInteger number, int width) {
    byte[] least = number.toByteArray();
    byte[] bytes = new byte[Math.max(width, least.length)];
    Arrays.fill(bytes, (byte) (number.signum() < 0 ? -1 : 0));
    System.arraycopy(least, 0, bytes, bytes.length - least.length, least.length);
    return Binary.fromConstantByteArray(bytes);
  }

  /** In both page versions, and with some rows deleted. */
  private static void assertKept(ImportedTable imported, MessageType schema) throws IOException {
    List<Group> rows = ExampleFiles.randomRows(schema, ROWS);
    for (WriterVersion version : WriterVersion.values()) {
      String path =
          ExampleFiles.write(
              IMPORTS.newPath(PARQUET),
              rows,
              writer -> writer.withWriterVersion(version).withPageRowCountLimit(ROWS / 2));
      imported.append(List.of(imported.entry(path, ROWS).build()));
    }
    imported.deletePositions(imported.liveFiles().get(0), List.of(0L, 7L, 8L, ROWS - 1L));

    imported.assertKeepsRows(FULL);
  }
}
