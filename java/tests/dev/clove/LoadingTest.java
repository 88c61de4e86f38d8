package dev.clove;

import static dev.clove.Subprocess.JARS;
import static dev.clove.Subprocess.LIBRARY_JAR;
import static dev.clove.Subprocess.NATIVE_JAR;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.AclEntry;
import java.nio.file.attribute.AclEntryPermission;
import java.nio.file.attribute.AclEntryType;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Finding, unpacking and loading the native library. */
class LoadingTest extends Fixture {
  @TempDir Path directory;

  /** Prints the name of the first platform, and ends with a native kernel that never does. */
  static final class PrintPlatform {
    public static void main(String[] args) throws InterruptedException {
      CLContext context = CLContext.create(CLPlatform.listCLPlatforms()[0]);
      CountDownLatch running = new CountDownLatch(1);
      context
          .getMaxFlopsDevice()
          .createCommandQueue()
          .putNativeKernel(memory -> {
            running.countDown();
            Thread.sleep(Long.MAX_VALUE);
          });
      running.await();
      System.out.print(context.getPlatform().getName());
    }
  }

  private static List<String> getHelloCommand(String jars, String... options) {
    List<String> command = Subprocess.getJavaCommand(jars, options);
    command.add(PrintPlatform.class.getName());
    return command;
  }

  private Subprocess runHello(String jars, String... options) throws Exception {
    return Subprocess.run(directory, getHelloCommand(jars, options));
  }

  private static List<Path> listFiles(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.toList();
    }
  }

  @Test
  void sharesOnePrivateCopyBetweenConcurrentJvms() throws Exception {
    String home = "-Duser.home=" + directory;
    runConcurrently(
        3,
        thread ->
            assertEquals("Clove", assertDoesNotThrow(() -> runHello(JARS, home)).assertSuccess()));
    Path cache = directory.resolve(".cache/clove/natives");
    if (!OS.WINDOWS.isCurrentOs()) {
      assertEquals(
          "rwx------", PosixFilePermissions.toString(Files.getPosixFilePermissions(cache)));
    }
    assertEquals(1, listFiles(cache).size());

    Path library = listFiles(cache).get(0);
    Object unpacked = Files.getLastModifiedTime(library);
    runHello(JARS, home).assertSuccess();
    assertEquals(unpacked, Files.getLastModifiedTime(library));

    try (RandomAccessFile cut = new RandomAccessFile(library.toFile(), "rw")) {
      cut.setLength(cut.length() / 2);
    }
    assertEquals("Clove", runHello(JARS, home).assertSuccess());
  }

  @Test
  void requiresLibraryPropertyWithoutNativeJar() throws Exception {
    String alone = Files.copy(LIBRARY_JAR, directory.resolve("clove.jar")).toString();
    assertContains(
        runHello(alone).output(), "clove-" + Subprocess.PLATFORM + " is not on the class path");
    assertEquals(
        "Clove",
        runHello(alone, "-Dclove.native.library=" + Subprocess.findUnpackedLibrary())
            .assertSuccess());
    assertContains(runHello(alone, "-Dclove.native.library=gone.so").output(), "Clove", "gone.so");
  }

  @Test
  void usesTemporaryDirectoryWithoutHome() throws Exception {
    Path temporary = Files.createDirectory(directory.resolve("tmp"));
    runHello(JARS, "-Duser.home=?", "-Djava.io.tmpdir=" + temporary).assertSuccess();
    assertEquals(1, listFiles(listFiles(temporary).get(0)).size());
  }

  /** The mount is in a namespace of the child's own, which some systems do not allow. */
  @Test
  @EnabledOnOs(OS.LINUX)
  @Tag("native")
  void skipsNoexecDirectory() throws Exception {
    Path noexec = Files.createDirectory(directory.resolve("noexec"));
    List<String> mount =
        List.of(
            "unshare",
            "-rm",
            "sh",
            "-c",
            "mount -t tmpfs -o noexec none noexec && exec \"$@\"",
            "");
    assumeTrue(runAfter(mount, List.of("true")).status() == 0, "no user namespaces");

    List<String> command = new ArrayList<>(List.of("env", "XDG_CACHE_HOME=" + noexec));
    command.addAll(getHelloCommand(JARS, "-Duser.home=" + directory, "-Djava.io.tmpdir=" + noexec));
    assertEquals("Clove", runAfter(mount, command).assertSuccess());
    assertEquals(1, listFiles(directory.resolve(".cache/clove/natives")).size());
    assertContains(
        runAfter(mount, getHelloCommand(JARS, "-Dclove.native.dir=" + noexec + "/in")).output(),
        "allows execution",
        noexec.toString());
  }

  private Subprocess runAfter(List<String> prefix, List<String> command) throws Exception {
    return Subprocess.run(directory, Stream.concat(prefix.stream(), command.stream()).toList());
  }

  @Test
  void rejectsWorldWritableDirectory() throws Exception {
    Path open = Files.createDirectory(directory.resolve("open"));
    if (OS.WINDOWS.isCurrentOs()) {
      UserPrincipal everyone =
          open.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("Everyone");
      AclEntry.Builder entry =
          AclEntry.newBuilder().setType(AclEntryType.ALLOW).setPrincipal(everyone);
      Files.setAttribute(
          open, "acl:acl", List.of(entry.setPermissions(AclEntryPermission.values()).build()));
    } else {
      Files.setPosixFilePermissions(open, PosixFilePermissions.fromString("rwxrwxrwx"));
    }
    assertContains(
        runHello(JARS, "-Dclove.native.dir=" + open).output(),
        open.toString(),
        "other users can write");
    assertEquals(List.of(), listFiles(open));
  }

  @Test
  void reportsUnsupportedPlatform() throws Exception {
    assertContains(
        runHello(JARS, "-Dos.arch=riscv64").output(),
        "-riscv64 is not supported",
        "linux-x86_64, linux-aarch64, windows-x86_64, macos-aarch64");
    assertEquals("windows-x86_64", HostPlatform.getName("Windows 11", "amd64", ""));
    assertEquals("macos-aarch64", HostPlatform.getName("Mac OS X", "aarch64", ""));
    assertEquals(
        "linux-musl-x86_64",
        HostPlatform.getName("Linux", "amd64", "r-xp /lib/ld-musl-x86_64.so.1"));
  }

  @Test
  void suggestsFlagWhenNativeAccessIsDenied() throws Exception {
    List<String> command =
        getHelloCommand(JARS, "--illegal-native-access=deny", "-Dclove.native.dir=own");
    assertEquals("Clove", Subprocess.run(directory, command).assertSuccess());
    String flag = "--enable-native-access=ALL-UNNAMED";
    command.remove(flag);
    assertContains(Subprocess.run(directory, command).output(), "start the JVM with " + flag);
  }

  @Test
  void loadsFromShadedJar() throws Exception {
    Path shaded = directory.resolve("application.jar");
    try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(shaded))) {
      out.setLevel(Deflater.NO_COMPRESSION);
      for (Path jar : List.of(LIBRARY_JAR, NATIVE_JAR)) {
        try (ZipFile in = new ZipFile(jar.toFile())) {
          for (ZipEntry entry : in.stream().filter(LoadingTest::survivesShading).toList()) {
            out.putNextEntry(new ZipEntry(entry.getName()));
            in.getInputStream(entry).transferTo(out);
          }
        }
      }
    }
    assertEquals("Clove", runHello(shaded.toString(), "-Dclove.native.dir=own").assertSuccess());
  }

  private static boolean survivesShading(ZipEntry entry) {
    return !entry.isDirectory() && entry.getName().startsWith("dev/");
  }

  @Test
  void loadsSeparateCopyForSecondClassLoader() throws Exception {
    URL[] jars = {LIBRARY_JAR.toUri().toURL(), NATIVE_JAR.toUri().toURL()};
    try (URLClassLoader loader = new URLClassLoader(jars, null)) {
      Object other = loader.loadClass(CLContext.class.getName()).getMethod("create").invoke(null);
      assertNotSame(CLContext.class, other.getClass());
      assertContains(other.toString(), "devices: [CLDevice");
      ((AutoCloseable) other).close();
    }
    assertInts(readInts(createBufferOf(1, 2)), 1, 2);
  }
}
