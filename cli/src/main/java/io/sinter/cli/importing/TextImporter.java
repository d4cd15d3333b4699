package io.sinter.cli.importing;

import io.sinter.cli.config.SettingsFile;
import io.sinter.cluster.api.CatalogImport.Found;
import io.sinter.cluster.catalog.ClientProperties;
import io.sinter.cluster.service.CatalogService;
import io.sinter.engine.internal.storage.Redaction;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Imports for the API, whose caller may learn nothing of the server's files or variables. */
public final class TextImporter implements CatalogService.Importer {
  @Override
  public List<Found> read(String fileName, String text) {
    // The path only names the text. A browser or an editor may have left a byte order mark on it.
    SettingsFile file = new SettingsFile(Path.of(fileName), text.replaceFirst("^\uFEFF", ""));
    return CatalogFile.of(file).catalogs().stream().map(TextImporter::found).toList();
  }

  private static Found found(ImportedCatalog catalog) {
    if (!catalog.isRest()) {
      return new Found(
          catalog.name(), catalog.type(), null, Map.of(), List.of(), List.of(), List.of());
    }
    Map<String, String> properties = new TreeMap<>(catalog.properties());
    List<String> unresolved = catalog.keysWithPlaceholders();
    unresolved.forEach(properties::remove);
    String uri = properties.remove(ImportedCatalog.URI);
    List<String> secret =
        ClientProperties.masked(properties).entrySet().stream()
            .filter(shown -> shown.getValue().equals(Redaction.MASK))
            .map(Map.Entry::getKey)
            .toList();
    return new Found(
        catalog.name(), catalog.type(), uri, properties, secret, unresolved, catalog.leftOut());
  }
}
