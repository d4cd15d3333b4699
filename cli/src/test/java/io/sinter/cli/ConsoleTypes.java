package io.sinter.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.proxy.admin.AdminRoute;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.treesitter.TSNode;
import org.treesitter.TSParser;
import org.treesitter.TSTree;
import org.treesitter.TreeSitterTypescript;

/** Reads the console's types.d.ts into shapes. It fails on syntax that it does not know. */
final class ConsoleTypes {
  private final byte[] source;
  // The nodes point into the tree's native memory, which is freed when the tree is collected.
  private final TSTree tree;
  private final Set<String> used = new HashSet<>();

  ConsoleTypes() throws IOException {
    try (InputStream in =
        AdminRoute.class.getResourceAsStream("/io/sinter/proxy/console/web/api/types.d.ts")) {
      source = in.readAllBytes();
    }
    // The parser would unpack its native library into the user's home directory.
    System.setProperty(
        "tree-sitter-lib", Path.of("target", "tree-sitter").toAbsolutePath().toString());
    TSParser parser = new TSParser();
    parser.setLanguage(new TreeSitterTypescript());
    tree = parser.parseString(null, new String(source, UTF_8));
    assertThat(tree.getRootNode().hasError()).as("types.d.ts has a syntax error").isFalse();
  }

  JsonShape named(String name) {
    used.add(name);
    TSNode declaration =
        declarations()
            .filter(one -> text(one.getChildByFieldName("name")).equals(name))
            .findAny()
            .orElseThrow(() -> new AssertionError("types.d.ts has no type " + name));
    return shape(
        declaration.getType().equals("type_alias_declaration")
            ? declaration.getChildByFieldName("value")
            : declaration);
  }

  /** The declared types that no call of {@link #named} has reached. */
  List<String> unused() {
    return declarations()
        .map(one -> text(one.getChildByFieldName("name")))
        .filter(name -> !used.contains(name))
        .toList();
  }

  private Stream<TSNode> declarations() {
    return children(tree.getRootNode()).stream()
        .map(export -> export.getChildByFieldName("declaration"));
  }

  private JsonShape shape(TSNode node) {
    List<TSNode> parts = children(node);
    return switch (node.getType()) {
      case "predefined_type" -> JsonShape.scalar(text(node), Set.of());
      case "literal_type" -> JsonShape.scalar("string", Set.of(unquoted(node)));
      case "type_identifier" -> named(text(node));
      case "type_annotation", "parenthesized_type" -> shape(parts.get(0));
      case "array_type" -> JsonShape.container("array", shape(parts.get(0)));
      // A union that is broken over lines begins with a bar.
      case "union_type" ->
          parts.size() == 1 ? shape(parts.get(0)) : union(parts.get(0), parts.get(1));
      case "generic_type" -> generic(text(parts.get(0)), children(parts.get(1)));
      case "interface_declaration" -> merged(parts.subList(1, parts.size()));
      case "extends_type_clause", "intersection_type", "interface_body", "object_type" ->
          merged(parts);
      case "property_signature" -> {
        boolean optional = node.getChild(1).getType().equals("?");
        yield JsonShape.object(
            Map.of(unquoted(parts.get(0)), shape(parts.get(1)).asOptional(optional)));
      }
      default -> throw new AssertionError("Cannot read " + node.getType() + ": " + text(node));
    };
  }

  private JsonShape merged(List<TSNode> parts) {
    Map<String, JsonShape> fields = new TreeMap<>();
    parts.forEach(part -> fields.putAll(shape(part).fields()));
    return JsonShape.object(fields);
  }

  private JsonShape union(TSNode left, TSNode right) {
    JsonShape first = shape(left);
    if (text(right).equals("null")) {
      return first.asNullable(true);
    } else if (text(left).equals("number") && text(right).equals("string")) {
      // The console keeps a 64-bit integer as text where a number would lose digits.
      return first;
    }
    Set<String> values = new TreeSet<>(first.values());
    assertThat(shape(right).values())
        .as("Only literals can be joined: " + text(right))
        .isNotEmpty();
    values.addAll(shape(right).values());
    return JsonShape.scalar(first.kind(), values);
  }

  private JsonShape generic(String name, List<TSNode> arguments) {
    JsonShape first = shape(arguments.get(0));
    Map<String, JsonShape> fields = new TreeMap<>(first.fields());
    switch (name) {
      case "Record" -> {
        return JsonShape.container("object", shape(arguments.get(1)));
      }
      case "Partial" -> fields.replaceAll((key, field) -> field.asOptional(true));
      case "Required" -> fields.replaceAll((key, field) -> field.asOptional(false));
      case "Omit" -> fields.keySet().removeAll(shape(arguments.get(1)).values());
      default -> throw new AssertionError("Cannot read the generic type " + name);
    }
    return JsonShape.object(fields);
  }

  private static List<TSNode> children(TSNode node) {
    return IntStream.range(0, node.getNamedChildCount())
        .mapToObj(node::getNamedChild)
        .filter(child -> !child.getType().equals("comment"))
        .toList();
  }

  private String unquoted(TSNode node) {
    return text(node).replace("\"", "");
  }

  private String text(TSNode node) {
    return new String(source, node.getStartByte(), node.getEndByte() - node.getStartByte(), UTF_8);
  }
}
