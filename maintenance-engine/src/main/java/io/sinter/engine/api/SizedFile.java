package io.sinter.engine.api;

/** A file in storage. Its size is negative where the metadata does not record one. */
public record SizedFile(String location, long bytes) {}
