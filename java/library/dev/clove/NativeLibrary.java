package dev.clove;

import dev.clove.util.JogampRuntimeException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** Loads the native library, unpacking it from its jar the first time that a user needs it. */
@SuppressWarnings("restricted")
final class NativeLibrary {
  private static final String LIBRARY_PROPERTY = "clove.native.library";
  private static final String DIRECTORY_PROPERTY = "clove.native.dir";
  private static final String FILE_NAME = System.mapLibraryName("clove_jni");

  /** Holds the library's digest and size, so that an unpacked copy is known without being read. */
  private static final String STAMP = FILE_NAME + ".stamp";

  private static boolean isInitialized;

  private final NativeJar jar = NativeJar.findContaining(STAMP);
  private final String digest;
  private final long size;

  private NativeLibrary() throws IOException {
    try (InputStream in = jar.open(STAMP)) {
      String[] stamp = new String(in.readAllBytes(), StandardCharsets.US_ASCII).split(" ");
      digest = stamp[0];
      size = Long.parseLong(stamp[1]);
    }
  }

  /** Loads the library and applies the limits, unless that has been done. It opens no driver. */
  static synchronized void initialize() {
    if (!isInitialized) {
      load();
      Native.initialize(
          getLimitProperty("clove.threads"), getLimitProperty("clove.memory.mib"), Cleanup.QUEUE);
      FlightRecording.watchRecordings();
      isInitialized = true;
    }
  }

  /** Returns the number in a system property, or 0 if there is none. */
  private static long getLimitProperty(String property) {
    String text = System.getProperty(property);
    if (text != null && !text.matches("[1-9][0-9]{0,17}")) {
      throw new IllegalArgumentException(property + " is not a positive number: " + text);
    }
    return text == null ? 0 : Long.parseLong(text);
  }

  /** Loads the library. A failure names every location that was tried. */
  private static void load() {
    try {
      String library = System.getProperty(LIBRARY_PROPERTY);
      if (library != null) {
        System.load(Path.of(library).toAbsolutePath().toString());
      } else {
        new NativeLibrary().loadPacked();
      }
    } catch (IOException | LinkageError e) {
      throw new JogampRuntimeException(
          "Clove cannot load its native library: " + e.getMessage(), e);
    } catch (IllegalCallerException e) {
      Module module = NativeLibrary.class.getModule();
      throw new JogampRuntimeException(
          "Clove may not load its native library; start the JVM with --enable-native-access="
              + (module.isNamed() ? module.getName() : "ALL-UNNAMED"),
          e);
    }
  }

  private void loadPacked() throws IOException {
    String chosen = System.getProperty(DIRECTORY_PROPERTY);
    StringBuilder failures = new StringBuilder();
    for (Path directory :
        chosen != null ? List.of(Path.of(chosen)) : HostPlatform.getCacheDirectories()) {
      try {
        HostPlatform.createPrivateDirectory(directory);
        loadFrom(directory.toAbsolutePath());
        return;
      } catch (IOException | UnsatisfiedLinkError e) {
        failures.append("\n  ").append(directory).append(": ").append(e);
      }
    }
    throw new IOException(
        "no cache directory is usable. Specify a private one that allows execution with -D"
            + DIRECTORY_PROPERTY
            + "=DIRECTORY. Tried:"
            + failures);
  }

  /** The JVM gives a file to one class loader only, so each further loader takes the next copy. */
  private void loadFrom(Path directory) throws IOException {
    for (int copy = 0; ; copy++) {
      Path file = directory.resolve(digest + "-" + copy + "-" + FILE_NAME);
      // Loading a truncated file would crash the JVM.
      if (file.toFile().length() != size) {
        unpack(file);
      }
      try {
        System.load(file.toString());
        return;
      } catch (UnsatisfiedLinkError e) {
        if (!String.valueOf(e.getMessage()).contains("another classloader")) {
          throw e;
        }
      }
    }
  }

  /**
   * Renames the file atomically once it is complete, because other JVMs may load it concurrently.
   */
  private void unpack(Path file) throws IOException {
    Path partial = Files.createTempFile(file.getParent(), null, ".partial");
    try {
      try (InputStream in = jar.open(FILE_NAME);
          FileChannel out = FileChannel.open(partial, StandardOpenOption.WRITE)) {
        if (in.transferTo(Channels.newOutputStream(out)) != size) {
          throw new IOException(
              "the library in the jar has been altered; was it filtered as text?");
        }
        out.force(true);
      }
      Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      // Windows does not replace a file that another JVM has unpacked and loaded in the meantime.
      if (file.toFile().length() != size) {
        throw e;
      }
    } finally {
      Files.deleteIfExists(partial);
    }
  }
}
