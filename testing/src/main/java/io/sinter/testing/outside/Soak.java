package io.sinter.testing.outside;

/** How long the tests with real engines go on. {@code .ci/soak} makes them longer. */
public final class Soak {
  private Soak() {}

  /** A number of rounds, multiplied by the system property {@code sinter.test.soak}. */
  public static int rounds(int usual) {
    return usual * Integer.getInteger("sinter.test.soak", 1);
  }
}
