package io.sinter.proxy.admin;

/** What a route asks of its caller, the least first. */
public enum Access {
  OPEN,
  READ,
  ADMIN
}
