package dev.clove;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;

/** Finds the file of an {@code #include} among a class loader's resources. */
final class ClassPathHeaders implements Upcall<String> {
  private final ClassLoader loader;

  /** Uses the calling thread's context class loader, or Clove's own if it has none. */
  ClassPathHeaders() {
    ClassLoader contextLoader = Thread.currentThread().getContextClassLoader();
    loader = contextLoader != null ? contextLoader : ClassPathHeaders.class.getClassLoader();
  }

  @Override
  public String invoke(String name) {
    try (InputStream in = loader.getResourceAsStream(name)) {
      return in == null ? null : new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
