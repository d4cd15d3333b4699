package io.sinter.testing.drivers;

import java.util.HashMap;
import java.util.Map;

/** Reads a driver's command line. */
final class Arguments {
  private Arguments() {}

  /** From words of the form KEY=VALUE. */
  static Map<String, String> properties(String[] words) {
    Map<String, String> properties = new HashMap<>();
    for (String word : words) {
      String[] pair = word.split("=", 2);
      properties.put(pair[0], pair[1]);
    }
    return properties;
  }
}
