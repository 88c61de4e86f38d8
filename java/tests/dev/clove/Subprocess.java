package dev.clove;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A program that has run to its end.
 *
 * @param status its exit status
 * @param output what it wrote to either stream
 */
record Subprocess(int status, String output) {
  /** The library's jar and the native jar, as a user has them. */
  static final String JARS = System.getProperty("clove.test.jars");

  static final Path LIBRARY_JAR = Path.of(JARS.split(File.pathSeparator)[0]);
  static final Path NATIVE_JAR = Path.of(JARS.split(File.pathSeparator)[1]);
  static final String PLATFORM =
      NATIVE_JAR.getFileName().toString().replaceAll("clove-(.+?-.+?)-.*", "$1");
  private static final String UNPACKED = System.getProperty("clove.native.dir");

  static Subprocess run(Path directory, List<String> command)
      throws IOException, InterruptedException {
    Path log = Files.createTempFile(directory, null, ".log");
    ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
    // The JVMs choose their cache directory by user.home.
    if (command.getFirst().endsWith("java")) {
      builder.environment().keySet().removeAll(List.of("XDG_CACHE_HOME", "LOCALAPPDATA"));
    }
    Process process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      int status = process.waitFor();
      // Under Wine the JVM warns of a function that is missing.
      return new Subprocess(
          status, Files.readString(log).replaceAll("\r|OpenJDK.*process group affinity.*\\s+", ""));
    } finally {
      process.destroyForcibly();
    }
  }

  /** Runs one of the toolchain's programs. */
  static Subprocess runTool(Path directory, List<String> command)
      throws IOException, InterruptedException {
    List<String> prefix = List.of(Path.of("dev").toAbsolutePath().toString(), "run");
    return run(directory, Stream.concat(prefix.stream(), command.stream()).toList());
  }

  /** Runs a JVM that has the jars and the tests, and shares this one's unpacked library. */
  static Subprocess runJava(Path directory, String... arguments)
      throws IOException, InterruptedException {
    List<String> command = getJavaCommand(JARS, "-Dclove.native.dir=" + UNPACKED);
    command.addAll(List.of(arguments));
    return run(directory, command);
  }

  /** Returns the start of a command for a JVM that has these jars and the tests. */
  static List<String> getJavaCommand(String jars, String... options) {
    Path tests =
        Path.of(
            URI.create(
                Subprocess.class.getProtectionDomain().getCodeSource().getLocation().toString()));
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xcheck:jni",
                "-D" + TestHooks.PROPERTY + "=" + Boolean.getBoolean(TestHooks.PROPERTY),
                "-XX:TieredStopAtLevel=1",
                "-Dstdout.encoding=UTF-8",
                "-Dstderr.encoding=UTF-8",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                jars + File.pathSeparator + tests));
    command.addAll(List.of(options));
    return command;
  }

  /** Returns the file of the native library that this JVM runs. */
  static Path findUnpackedLibrary() throws IOException {
    CLPlatform.initialize();
    try (Stream<Path> files = Files.list(Path.of(UNPACKED))) {
      return files
          .filter(file -> file.toString().endsWith(System.mapLibraryName("clove_jni")))
          .findAny()
          .orElseThrow();
    }
  }

  /** Returns the output of a program that must have succeeded. */
  String assertSuccess() {
    assertEquals(0, status, output);
    return output;
  }
}
