package io.sinter.engine.internal.foreign;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.Type;

/** Files of parquet-java's example writer, which stores any schema as it is given. */
final class ExampleFiles {
  private ExampleFiles() {}

  /** A required {@code id}, with the field id 1, and these fields. */
  static MessageType schema(String fields) {
    return MessageTypeParser.parseMessageType(message(fields));
  }

  static MessageType schemaWithoutIds(String fields) {
    return MessageTypeParser.parseMessageType(message(fields).replaceAll(" = \\d+", ""));
  }

  /** Rows in which each level is null, empty or filled at random. */
  static List<Group> randomRows(MessageType schema, int count) {
    Random random = new Random(count);
    return LongStream.range(0, count)
        .mapToObj(id -> fill(new SimpleGroup(schema).append("id", id), 1, random))
        .toList();
  }

  static String write(String path, List<Group> rows) throws IOException {
    return write(path, rows, UnaryOperator.identity());
  }

  static String write(
      String path, List<Group> rows, UnaryOperator<ExampleParquetWriter.Builder> options)
      throws IOException {
    ExampleParquetWriter.Builder builder =
        ExampleParquetWriter.builder(new LocalOutputFile(Path.of(path)))
            .withType((MessageType) rows.get(0).getType());
    try (ParquetWriter<Group> writer = options.apply(builder).build()) {
      for (Group row : rows) {
        writer.write(row);
      }
    }
    return path;
  }

  private static String message(String fields) {
    return "message row { required int64 id = 1; " + fields + " }";
  }

  private static Group fill(Group group, int firstField, Random random) {
    for (int index = firstField; index < group.getType().getFieldCount(); index++) {
      Type field = group.getType().getType(index);
      int count =
          switch (field.getRepetition()) {
            case REQUIRED -> 1;
            case OPTIONAL -> Math.min(1, random.nextInt(4));
            case REPEATED -> random.nextInt(4);
          };
      for (int i = 0; i < count; i++) {
        if (!field.isPrimitive()) {
          fill(group.addGroup(index), 0, random);
          continue;
        }
        int value = random.nextInt(20) - 5;
        switch (field.asPrimitiveType().getPrimitiveTypeName()) {
          case INT32 -> group.add(index, value);
          case INT64 -> group.add(index, (long) value);
          case BINARY -> group.add(index, "text " + value);
          default -> throw new IllegalArgumentException("No random values for " + field);
        }
      }
    }
    return group;
  }
}
