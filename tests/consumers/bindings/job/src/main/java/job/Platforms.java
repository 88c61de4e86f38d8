package job;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Checks which platforms and libraries a binding has used. */
public final class Platforms {
  private Platforms() {}

  /**
   * Throws unless {@code names} is Clove, after the driver that CLOVE_TEST_PLATFORM names if it is
   * set. Without that driver, the process must have mapped no OpenCL loader or driver.
   */
  public static void checkUsed(String binding, List<String> names) throws IOException {
    String driver = System.getenv("CLOVE_TEST_PLATFORM");
    boolean isExpected =
        driver == null
            ? names.equals(List.of("Clove"))
            : names.getFirst().contains(driver) && names.getLast().equals("Clove");
    if (!isExpected) {
      throw new AssertionError(binding + " lists the platforms " + names);
    }
    for (String mapping : Files.readAllLines(Path.of("/proc/self/maps"))) {
      if (driver == null && mapping.matches("(?i).*/lib[^/]*(opencl|pocl|intelocl)[^/]*\\.so.*")) {
        throw new AssertionError(binding + " has mapped " + mapping);
      }
    }
    System.out.println(binding + " computed the expected result on " + names);
  }
}
