package dev.clove;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.IntBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Flight Recorder events, and build options from a system property. */
class DebuggingTest extends Fixture {
  @TempDir Path directory;

  private static List<RecordedEvent> filterEvents(List<RecordedEvent> events, String name) {
    return events.stream()
        .filter(event -> event.getEventType().getName().equals("dev.clove." + name))
        .toList();
  }

  @Test
  void recordsFlightEvents() throws Exception {
    // No cache has code under this name.
    String name = "größe" + UUID.randomUUID().toString().replace("-", "");
    CLBuffer<IntBuffer> buffer = context.createIntBuffer(8);
    Path file = directory.resolve("recording.jfr");
    try (Recording recording = new Recording()) {
      queue.putWriteBuffer(buffer, true);
      recording.start();
      CLProgram program = context.createProgram(COUNT.replace(" k(", " " + name + "("));
      CLKernel kernel = program.build("-DA=1").createCLKernel(name).putArg(buffer);
      queue.put1DRangeKernel(kernel, 0, 8, 0).putReadBuffer(buffer, true);
      assertThrows(CLException.class, () -> queue.put1DRangeKernel(kernel, 0, 9, 0).finish());
      recording.stop();
      recording.dump(file);
    }
    List<RecordedEvent> events = RecordingFile.readAllEvents(file);
    assertEquals("-DA=1", filterEvents(events, "Build").getFirst().getString("options").trim());
    RecordedEvent compilation = filterEvents(events, "Compilation").getFirst();
    assertEquals(name, compilation.getString("kernel"));
    assertTrue(compilation.getDuration().isPositive());
    List<RecordedEvent> launches = filterEvents(events, "Launch");
    assertEquals(2, launches.size());
    for (RecordedEvent launch : launches) {
      assertEquals(name, launch.getString("kernel"));
      if (launch.getLong("workItems") == 8) {
        assertNull(launch.getString("error"));
      } else {
        assertTrue(launch.getString("error").contains("index 8"));
      }
    }
    List<RecordedEvent> transfers = filterEvents(events, "Transfer");
    assertEquals(List.of("read"), transfers.stream().map(it -> it.getString("operation")).toList());
    assertEquals(32, transfers.getFirst().getLong("bytes"));
  }

  @Test
  void checksWithPropertyAndRecordsFromStart() throws Exception {
    String option = "-XX:StartFlightRecording:filename=start.jfr";
    Subprocess result =
        Subprocess.runJava(
            directory, option, "-Dclove.buildOptions=-clove-check", Race.class.getName());
    assertTrue(result.output().contains("That is a data race"), result.output());
    List<RecordedEvent> events = RecordingFile.readAllEvents(directory.resolve("start.jfr"));
    assertFalse(filterEvents(events, "Launch").isEmpty());
  }

  @Test
  void runsWithoutFlightRecorder() throws Exception {
    Subprocess.runJava(directory, "--limit-modules=java.base", Race.class.getName())
        .assertSuccess();
  }

  /** Launches a kernel that has a data race. */
  static final class Race {
    static void main() {
      try (CLContext context = CLContext.create(CLPlatform.getBuiltIn())) {
        String source = "kernel void k(global int* a) { *a = get_global_id(0); }";
        CLKernel kernel = context.createProgram(source).build().createCLKernel("k");
        kernel.putArg(context.createIntBuffer(1));
        context.getMaxFlopsDevice().createCommandQueue().put1DRangeKernel(kernel, 0, 2, 0).finish();
      }
    }
  }
}
