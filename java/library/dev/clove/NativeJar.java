package dev.clove;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.List;

/** The jar that holds this platform's native library. */
final class NativeJar {
  private final ClassLoader loader;
  private final String directory;

  private NativeJar(ClassLoader loader, String platform) {
    this.loader = loader;
    directory = "dev/clove/natives/" + platform + "/";
  }

  /** Finds the jar that has this file, or throws with the reason. */
  static NativeJar findContaining(String file) throws IOException {
    String platform = HostPlatform.getName();
    NativeJar jar = new NativeJar(NativeJar.class.getClassLoader(), platform);
    if (!jar.contains(file)) {
      jar = new NativeJar(new URLClassLoader(getUnlistedLocations(platform), null), platform);
    }
    if (!jar.contains(file)) {
      throw new IOException(describeMissingJar(platform));
    }
    return jar;
  }

  private static String describeMissingJar(String platform) throws IOException {
    try (InputStream in = NativeJar.class.getResourceAsStream("platforms.txt")) {
      // A shaded jar may have left the list out.
      String supported =
          in == null ? platform : new String(in.readAllBytes(), StandardCharsets.US_ASCII);
      return List.of(supported.split(", ")).contains(platform)
          ? "the jar clove-" + platform + " is not on the class path"
          : platform + " is not supported; Clove runs on " + supported;
    }
  }

  InputStream open(String file) throws IOException {
    InputStream in = loader.getResourceAsStream(directory + file);
    if (in == null) {
      throw new IOException(directory + file + " is missing from its jar");
    }
    return in;
  }

  private boolean contains(String file) {
    return loader.getResource(directory + file) != null;
  }

  /**
   * Returns where the jar may be though no class loader sees it: beside ours under {@code java
   * -jar} or {@code -javaagent}, in the Maven repository that has ours, or on the module path,
   * where no module requires it. A {@code Class-Path} in our manifest would make javac warn every
   * user whose jars are in separate directories.
   */
  private static URL[] getUnlistedLocations(String platform) throws IOException {
    Path own = findLibraryJar();
    if (own == null || !own.getFileName().toString().startsWith("clove")) {
      return new URL[0];
    }
    String name = own.getFileName().toString().replaceFirst("clove", "clove-" + platform);
    List<URL> locations = new ArrayList<>(List.of(own.resolveSibling(name).toUri().toURL()));
    Path versionDirectory = own.getParent();
    if (versionDirectory.getFileName() != null) {
      Path artifactDirectory = versionDirectory.resolve("../../clove-" + platform).normalize();
      locations.add(
          artifactDirectory.resolve(versionDirectory.getFileName()).resolve(name).toUri().toURL());
    }
    for (String entry : System.getProperty("jdk.module.path", "").split(File.pathSeparator)) {
      Path path = Path.of(entry);
      if (!entry.isEmpty() && (Files.isDirectory(path) || path.endsWith(name))) {
        locations.add((path.endsWith(name) ? path : path.resolve(name)).toUri().toURL());
      }
    }
    return locations.toArray(new URL[0]);
  }

  /** Returns the jar of this class, or null if that is not a file. */
  private static Path findLibraryJar() throws IOException {
    CodeSource source = NativeJar.class.getProtectionDomain().getCodeSource();
    URL location = source == null ? null : source.getLocation();
    if (location == null || !location.toString().matches("file:.*\\.jar")) {
      return null;
    }
    try {
      return Path.of(location.toURI());
    } catch (URISyntaxException e) {
      throw new IOException(e);
    }
  }
}
