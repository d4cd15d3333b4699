package io.sinter.cluster.api;

import java.time.Instant;

/** The kind of the caller's token, what it allows, and the server's time. */
public record Session(String token, boolean mayWrite, Instant time) {}
