package io.sinter.cli.command;

import picocli.CommandLine.Command;

/** {@code sinter manifests}. Its job's only key is a threshold, which a manual run ignores. */
@Command(
    name = "manifests",
    description =
        "Merge a table's small manifests, clustered by partition." + PreviewedCommand.NEEDS_FORCE,
    footer = {"%nExample:", "  sinter manifests --table sales.orders --force"})
public final class ManifestsCommand extends CleanupCommand {}
