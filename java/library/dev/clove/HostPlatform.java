package dev.clove;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.AclEntry;
import java.nio.file.attribute.AclEntryPermission;
import java.nio.file.attribute.AclEntryType;
import java.nio.file.attribute.AclFileAttributeView;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The operating system specifics of loading the native library. */
final class HostPlatform {
  private static final String SYSTEM = System.getProperty("os.name");
  private static final boolean IS_LINUX = SYSTEM.equals("Linux");
  private static final boolean IS_WINDOWS = SYSTEM.startsWith("Windows");
  private static final boolean IS_MACOS = SYSTEM.startsWith("Mac");
  private static final int WRITABLE_BY_OTHERS = 0022;
  private static final String LOADER_PROPERTY = "clove.loader.path";

  private static Integer userId;

  private HostPlatform() {}

  /** Returns the name under which this platform's library is packed, such as linux-x86_64. */
  static String getName() throws IOException {
    return getName(SYSTEM, System.getProperty("os.arch"), IS_LINUX ? readProcFile("maps") : "");
  }

  /** Takes the JVM's names for the system and the processor, and the files that it has mapped. */
  static String getName(String system, String processor, String mappedFiles) {
    return system.toLowerCase(Locale.ROOT).replace("mac os", "macos").split(" ")[0]
        + (mappedFiles.contains("/ld-musl-") ? "-musl-" : "-")
        + (processor.equals("amd64") ? "x86_64" : processor);
  }

  /** Returns the system properties that are to hold the path of the loader. */
  static List<String> getLoaderProperties() {
    // BridJ, and so JavaCL, searches directories instead of asking the dynamic linker for a name.
    List<String> properties = new ArrayList<>(List.of("bridj.OpenCL.library"));
    if (!IS_LINUX) {
      properties.add("org.lwjgl.opencl.libname");
    }
    if (IS_MACOS) {
      properties.add(LOADER_PROPERTY);
    }
    return properties;
  }

  /**
   * Returns the path of the loader that any class loader has installed on macOS, or null. Elsewhere
   * the dynamic linker finds it by its name.
   */
  static String findRecordedLoader() {
    return IS_MACOS ? System.getProperty(LOADER_PROPERTY) : null;
  }

  /** Returns the directories in which the library may be kept, best first. */
  static List<Path> getCacheDirectories() throws IOException {
    List<Path> directories = new ArrayList<>();
    String cache = System.getenv(IS_WINDOWS ? "LOCALAPPDATA" : "XDG_CACHE_HOME");
    if (cache != null && Path.of(cache).isAbsolute()) {
      directories.add(Path.of(cache, "clove", "natives"));
    }
    File home = new File(System.getProperty("user.home"));
    if (home.isAbsolute() && home.isDirectory()) {
      directories.add(home.toPath().resolve(".cache/clove/natives"));
    }
    String own = "clove-" + (IS_WINDOWS ? System.getProperty("user.name") : getUserId());
    directories.add(Path.of(System.getProperty("java.io.tmpdir"), own));
    if (!IS_WINDOWS) {
      directories.add(Path.of("/var/tmp", own));
    }
    return directories;
  }

  /** Creates the directory if necessary, and rejects it if another user can write to it. */
  static void createPrivateDirectory(Path directory) throws IOException {
    if (!(IS_WINDOWS ? createWindowsDirectory(directory) : createUnixDirectory(directory))) {
      throw new IOException("other users can write to it");
    }
  }

  /** Returns whether the directory is private. */
  private static boolean createUnixDirectory(Path directory) throws IOException {
    Files.createDirectories(
        directory,
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    int linkOwner = (Integer) Files.getAttribute(directory, "unix:uid", LinkOption.NOFOLLOW_LINKS);
    int owner = (Integer) Files.getAttribute(directory, "unix:uid");
    int mode = (Integer) Files.getAttribute(directory, "unix:mode");
    return isTrusted(linkOwner) && isTrusted(owner) && (mode & WRITABLE_BY_OTHERS) == 0;
  }

  /**
   * Returns whether the directory is as private as the user's profile. Java knows the system's and
   * the administrators' accounts only by their translated names, so it cannot list them itself.
   */
  private static boolean createWindowsDirectory(Path directory) throws IOException {
    Path profile =
        Path.of(System.getenv().getOrDefault("USERPROFILE", System.getProperty("user.home")));
    if (!Files.isDirectory(directory)) {
      // Outside the profile, a new directory would let every user write to it.
      Files.createDirectories(
          directory, new InitialAttribute<>("acl:acl", getAclView(profile).getAcl()));
    }
    return listWriters(profile).containsAll(listWriters(directory));
  }

  private static Set<UserPrincipal> listWriters(Path directory) throws IOException {
    Set<AclEntryPermission> writes =
        Set.of(
            AclEntryPermission.ADD_FILE,
            AclEntryPermission.DELETE_CHILD,
            AclEntryPermission.WRITE_ACL,
            AclEntryPermission.WRITE_OWNER);
    AclFileAttributeView view = getAclView(directory);
    Set<UserPrincipal> writers = new HashSet<>(Set.of(view.getOwner()));
    for (AclEntry entry : view.getAcl()) {
      if (entry.type() == AclEntryType.ALLOW
          && !Collections.disjoint(entry.permissions(), writes)) {
        writers.add(entry.principal());
      }
    }
    return writers;
  }

  private static AclFileAttributeView getAclView(Path directory) {
    return Files.getFileAttributeView(directory, AclFileAttributeView.class);
  }

  private static boolean isTrusted(int owner) throws IOException {
    return owner == 0 || owner == getUserId();
  }

  /** Returns the effective user id. In a container it often has no name. */
  private static synchronized int getUserId() throws IOException {
    if (userId == null) {
      userId = readUserId();
    }
    return userId;
  }

  private static int readUserId() throws IOException {
    if (IS_LINUX) {
      String status = readProcFile("status");
      return Integer.parseUnsignedInt(status.substring(status.indexOf("\nUid:")).split("\t")[2]);
    }
    Path file = Files.createTempFile("clove", null);
    try {
      return (Integer) Files.getAttribute(file, "unix:uid");
    } finally {
      Files.delete(file);
    }
  }

  /** Reads a file in /proc/self. */
  private static String readProcFile(String file) throws IOException {
    try (InputStream in = new FileInputStream("/proc/self/" + file)) {
      return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
    }
  }

  /** An attribute that a file is created with. */
  private record InitialAttribute<T>(String name, T value) implements FileAttribute<T> {}
}
