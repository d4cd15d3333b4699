package io.sinter.engine.internal.rewrite;

/**
 * One of the key ranges into which a sort is divided. Each part finds the same bounds for itself,
 * from the same sample of the rows.
 *
 * @param index from zero, in the order of the keys
 * @param label what the files of all parts have in their names, since together they are one sort
 */
public record SortPart(int index, int count, String label) {}
