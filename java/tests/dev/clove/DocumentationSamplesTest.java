package dev.clove;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compiles every Java block of the README and the manual, and runs it with assertions on, unless it
 * opens with {@code ```java norun}. A block with a main method is a program. The other blocks of a
 * page are joined into one.
 */
@Tag("jdk")
class DocumentationSamplesTest {
  private static final String FRAME =
      """
      import dev.clove.*;
      import dev.clove.CLMemory.Mem;
      import dev.clove.util.*;
      import java.lang.foreign.*;
      import java.nio.*;
      import java.nio.channels.*;
      import java.nio.file.*;
      import java.util.*;
      import java.util.concurrent.*;
      class Page { public static void main(String[] args) throws Exception { %s } }
      """;

  @TempDir Path directory;

  /** Returns the mark and the text of each block. */
  private static List<MatchResult> findCodeBlocks(Path page, String language) throws IOException {
    Pattern block = Pattern.compile("```" + language + "( norun)?\n(.*?)```", Pattern.DOTALL);
    return block.matcher(Files.readString(page)).results().toList();
  }

  @TestFactory
  List<DynamicTest> runsSamples() throws IOException {
    List<DynamicTest> tests = new ArrayList<>();
    try (Stream<Path> files = Stream.concat(Files.list(Path.of("")), Files.list(Path.of("docs")))) {
      for (Path page : files.filter(file -> file.toString().endsWith(".md")).toList()) {
        StringBuilder statements = new StringBuilder();
        for (MatchResult block : findCodeBlocks(page, "java")) {
          boolean runs = block.group(1) == null;
          String text = block.group(2);
          if (text.contains("static void main")) {
            tests.add(dynamicTest(page + ": a program", () -> compileAndRun(text, runs)));
          } else {
            statements.append(runs ? text : "if (false) {\n" + text + "}\n");
          }
        }
        if (!statements.isEmpty()) {
          tests.add(
              dynamicTest(page.toString(), () -> compileAndRun(FRAME.formatted(statements), true)));
        }
      }
    }
    assertFalse(tests.isEmpty());
    return tests;
  }

  private void compileAndRun(String source, boolean runs) throws Exception {
    String name =
        Pattern.compile("class (\\w+)").matcher(source).results().findFirst().get().group(1);
    Path classes = Files.createTempDirectory(directory, name);
    String file = Files.writeString(classes.resolve(name + ".java"), source).toString();
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    String[] arguments = {"-encoding", "UTF-8", "-cp", Subprocess.JARS, file};
    int status = ToolProvider.getSystemJavaCompiler().run(null, errors, errors, arguments);
    assertEquals(0, status, errors::toString);
    if (runs) {
      Subprocess.runJava(classes, "-ea", "-cp", Subprocess.JARS + File.pathSeparator + ".", name)
          .assertSuccess();
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  @Tag("native")
  void runsJoclProgramWithRewrittenImports() throws Exception {
    Path program = Files.createDirectory(directory.resolve("src")).resolve("Squares.java");
    try (InputStream in = getClass().getResourceAsStream("/Squares.jocl")) {
      Files.copy(in, program);
    }
    String rewrite = findCodeBlocks(Path.of("docs/moving-from-jocl.md"), "sh").get(0).group(2);
    Subprocess.run(directory, List.of("sh", "-c", rewrite)).assertSuccess();
    assertEquals(
        "[1.0, 4.0, 9.0, 16.0]\nClove true\n",
        Subprocess.runJava(directory, program.toString()).assertSuccess());
  }
}
