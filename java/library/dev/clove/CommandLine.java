package dev.clove;

import dev.clove.util.CLInfo;
import dev.clove.util.JogampRuntimeException;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.stream.Collectors;

/** What {@code java -jar} runs. */
final class CommandLine {
  private static final int FAILURE = 1;
  private static final int USAGE_ERROR = 2;
  private static final String USAGE =
      """
      usage: java -jar clove.jar                   lists the platforms and devices
             java -jar clove.jar --all             lists all their properties
             java -jar clove.jar FILE [OPTION...]  builds OpenCL C for the CPU with these build options,
                                                   and prints its errors or how it was vectorized
      """;

  private CommandLine() {}

  public static void main(String[] args) {
    try {
      System.exit(run(List.of(args)));
    } catch (IOException | CLException | JogampRuntimeException e) {
      System.err.println(e.getMessage());
      System.exit(FAILURE);
    }
  }

  private static int run(List<String> args) throws IOException {
    if (args.isEmpty()) {
      listDevices();
    } else if (!args.get(0).startsWith("-")) {
      return build(Path.of(args.get(0)), args.subList(1, args.size()));
    } else if (args.equals(List.of("--all"))) {
      System.out.print(CLInfo.print(new StringBuilder()));
    } else if (args.equals(List.of("--help")) || args.equals(List.of("-h"))) {
      System.out.print(USAGE);
    } else {
      System.err.print(USAGE);
      return USAGE_ERROR;
    }
    return 0;
  }

  private static void listDevices() {
    for (CLPlatform platform : CLPlatform.listCLPlatforms()) {
      System.out.printf("%s: %s%n", platform.getName(), platform.getVersion());
      for (CLDevice device : platform.listCLDevices()) {
        System.out.printf(
            "  %s: %s, %d compute units, %d MiB%n",
            device.getName(),
            device.getType(),
            device.getMaxComputeUnits(),
            device.getGlobalMemSize() >> 20);
      }
    }
    CLPlatform.getDriverNotes().forEach(note -> System.out.println("Drivers: " + note));
  }

  private static int build(Path file, List<String> options) throws IOException {
    String directory = file.toAbsolutePath().resolveSibling("").toString();
    List<String> allOptions = new ArrayList<>(List.of("-clove-report", "-I", directory));
    allOptions.addAll(options);
    CLPlatform own = CLPlatform.getBuiltIn();
    try (CLContext context = CLContext.create(own)) {
      CLProgram program = context.createProgram(new FileInputStream(file.toFile()));
      CLDevice cpu = context.getMaxFlopsDevice();
      try {
        program.build(allOptions.stream().map(CommandLine::quote).collect(Collectors.joining(" ")));
      } catch (CLException.CLBuildProgramFailureException e) {
        System.err.print(replaceSourceName(file, program.getBuildLog(cpu)));
        return FAILURE;
      }
      System.out.print(replaceSourceName(file, program.getBuildLog(cpu)));
      if (program.createCLKernels().isEmpty()) {
        System.out.println(file + " has no kernel");
      }
      return 0;
    }
  }

  /** The compiler is given only the text, and calls it {@code <source>}. */
  private static String replaceSourceName(Path file, String log) {
    return log.replaceAll("(?m)^([ :>-]*)<source>:", "$1" + Matcher.quoteReplacement(file + ":"));
  }

  /** The compiler splits its options as a shell does. */
  private static String quote(String word) {
    return "'" + word.replace("'", "'\\''") + "'";
  }
}
