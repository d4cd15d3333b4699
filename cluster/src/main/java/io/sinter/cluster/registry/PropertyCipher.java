package io.sinter.cluster.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.store.CatalogStore.Registration;
import io.sinter.engine.internal.storage.Digests;
import io.sinter.engine.internal.storage.Json;
import java.net.URI;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Encrypts a catalog's properties for the store, with AES-256 in GCM. */
public final class PropertyCipher {
  /** The key is only hashed, so it must be too long to guess. */
  public static final int MIN_KEY_LENGTH = 32;

  private static final int NONCE_BYTES = 12;
  private static final int TAG_BITS = 128;

  private record Contents(Map<String, String> properties) {}

  private final Supplier<String> key;
  private final SecureRandom random = new SecureRandom();

  /** {@code key} is not asked for until there is something to seal or to open. */
  public PropertyCipher(Supplier<String> key) {
    this.key = key;
  }

  /** A few characters that tell two keys apart, and give neither away. */
  public static String fingerprint(String key) {
    return UUID.nameUUIDFromBytes(("mark of " + key).getBytes(UTF_8)).toString().substring(0, 8);
  }

  Registration toRegistration(CatalogSettings catalog) {
    return new Registration(
        catalog.name(),
        catalog.uri(),
        catalog.policy().properties(),
        catalog.properties().isEmpty() ? "" : encrypt(catalog),
        catalog.storageRoots(),
        catalog.fixedPolicy().properties());
  }

  private String encrypt(CatalogSettings catalog) {
    byte[] nonce = new byte[NONCE_BYTES];
    random.nextBytes(nonce);
    try {
      byte[] sealed =
          initCipher(Cipher.ENCRYPT_MODE, nonce, catalog.name(), catalog.uri())
              .doFinal(Json.write(new Contents(catalog.properties())).getBytes(UTF_8));
      return Base64.getEncoder()
          .encodeToString(
              ByteBuffer.allocate(NONCE_BYTES + sealed.length).put(nonce).put(sealed).array());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Cannot encrypt the properties of " + catalog, e);
    }
  }

  /** The properties; empty if they were sealed with another key, or the row has been altered. */
  Optional<Map<String, String>> decrypt(Registration catalog) {
    if (catalog.sealedProperties().isEmpty()) {
      return Optional.of(Map.of());
    }
    try {
      byte[] sealed = Base64.getDecoder().decode(catalog.sealedProperties());
      byte[] nonce = Arrays.copyOf(sealed, NONCE_BYTES);
      Cipher cipher = initCipher(Cipher.DECRYPT_MODE, nonce, catalog.name(), catalog.uri());
      byte[] plain = cipher.doFinal(sealed, NONCE_BYTES, sealed.length - NONCE_BYTES);
      return Optional.of(Json.read(new String(plain, UTF_8), Contents.class).properties());
    } catch (AEADBadTagException | IllegalArgumentException e) {
      return Optional.empty();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Cannot decrypt catalog " + catalog.name(), e);
    }
  }

  private Cipher initCipher(int mode, byte[] nonce, String name, URI uri)
      throws GeneralSecurityException {
    byte[] hashed = Digests.sha256().digest(key.get().getBytes(UTF_8));
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, new SecretKeySpec(hashed, "AES"), new GCMParameterSpec(TAG_BITS, nonce));
    // Whoever can write to the store still cannot have the secrets sent to another address.
    cipher.updateAAD((name + " " + uri).getBytes(UTF_8));
    return cipher;
  }
}
