package io.sinter.cli.terminal;

import io.sinter.engine.internal.policy.PolicyException;

/** How a command ends. */
public enum Exit {
  OK(0),
  FAILED(1),
  BAD_INPUT(2),
  UNREACHABLE(3),
  DENIED(4),
  NOT_FOUND(5),
  CONFLICT(6),
  TIMED_OUT(7);

  private final int code;

  Exit(int code) {
    this.code = code;
  }

  public int code() {
    return code;
  }

  public static Exit of(Exception e) {
    if (e instanceof CommandException failure) {
      return failure.exit();
    }
    return e instanceof IllegalArgumentException || e instanceof PolicyException
        ? BAD_INPUT
        : FAILED;
  }
}
