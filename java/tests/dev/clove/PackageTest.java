package dev.clove;

import static dev.clove.Fixture.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What the native jar holds, and what its library requires of a machine. */
class PackageTest {
  @TempDir Path directory;

  /** Runs one of the toolchain's programs on the library. */
  private String inspect(String tool, String... options) throws Exception {
    List<String> command = new ArrayList<>(List.of(tool));
    command.addAll(List.of(options));
    command.add(Subprocess.findUnpackedLibrary().toString());
    return Subprocess.runTool(directory, command).assertSuccess();
  }

  private static List<String> find(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1)).toList();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  @Tag("native")
  void linksOnlyGlibcAndLibgccWithoutRpath() throws Exception {
    String dynamic = inspect("llvm-readelf", "--dynamic");
    List<String> needed = find("Shared library: \\[(.+?)\\.so", dynamic);
    Set<String> allowed =
        Set.of(
            "libc",
            "libm",
            "libdl",
            "librt",
            "libpthread",
            "ld-linux-x86-64",
            "ld-linux-aarch64",
            "libgcc_s");
    assertTrue(needed.contains("libc") && allowed.containsAll(needed), needed::toString);
    assertFalse(dynamic.contains("RPATH") || dynamic.contains("RUNPATH"), dynamic);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  @Tag("native")
  void requiresAtMostGlibc217() throws Exception {
    List<String> minors = find("GLIBC_2\\.(\\d+)", inspect("llvm-readelf", "--version-info"));
    assertTrue(minors.stream().mapToInt(Integer::parseInt).max().orElseThrow() <= 17, "" + minors);
  }

  @Test
  @EnabledOnOs(OS.MAC)
  @Tag("native")
  void linksOnlySystemLibraries() throws Exception {
    List<String> needed = find("\t(\\S+) \\(compatibility", inspect("llvm-otool", "-L"));
    assertEquals(
        List.of("@rpath/libclove.dylib"),
        needed.stream().filter(path -> !path.startsWith("/usr/lib/")).toList());
  }

  /** So its LLVM cannot conflict with another in the same process. */
  @Test
  @EnabledOnOs(OS.LINUX)
  @Tag("native")
  void exportsOnlyJniAndOpenClEntryPoints() throws Exception {
    List<String> symbols = inspect("llvm-nm", "--dynamic", "--defined-only", "-j").lines().toList();
    assertEquals(
        List.of("CLOVE_LOADER", "JNI_OnLoad", "JNI_OnUnload"),
        symbols.stream().filter(symbol -> !symbol.matches("cl[A-Z]\\w+")).toList());
    assertTrue(symbols.containsAll(List.of("clGetPlatformIDs", "clEnqueueNDRangeKernel")));
    // JavaCL would prefer it to clGetPlatformIDs, and so list no installed driver.
    assertFalse(symbols.contains("clIcdGetPlatformIDsKHR"));
  }

  @Test
  void packagesLicensesOfLinkedLibraries() throws Exception {
    try (ZipFile jar = new ZipFile(Subprocess.NATIVE_JAR.toFile())) {
      String files =
          jar.stream()
              .filter(entry -> entry.getSize() > 0)
              .map(ZipEntry::getName)
              .collect(Collectors.joining("\n"));
      for (String part :
          List.of("llvm", "zlib", "libstdc++", "rust-std", "crates/rayon", "crates/jni")) {
        assertContains(files, "META-INF/licenses/" + part);
      }
    }
  }
}
