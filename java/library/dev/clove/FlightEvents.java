package dev.clove;

import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

/** The events for JDK Flight Recorder. The native library calls the methods that begin and end. */
final class FlightEvents {
  private FlightEvents() {}

  /** The fields of every event. */
  @Category("Clove")
  @StackTrace(false)
  abstract static class Activity extends Event {
    @Label("Error")
    String error;
  }

  /** From source or binaries to a program. */
  @Name("dev.clove.Build")
  @Label("Program Build")
  @Description("Building, compiling or linking a program for one device")
  @StackTrace
  static final class Build extends Activity {
    @Label("Device")
    String device;

    @Label("Options")
    String options;
  }

  /** Loading code from the cache has no event. */
  @Name("dev.clove.Compilation")
  @Label("Kernel Compilation")
  @Description("Generating the machine code of a kernel for the CPU device")
  static final class Compilation extends Activity {
    @Label("Kernel")
    String kernel;

    @Label("Tier")
    String tier;
  }

  /** The fields of the events of a queue. */
  abstract static class Command extends Activity {
    @Label("Device")
    String device;

    @Label("Queue")
    long queue;
  }

  /** It includes any wait for the compiler. */
  @Name("dev.clove.Launch")
  @Label("Kernel Launch")
  static final class Launch extends Command {
    @Label("Kernel")
    String kernel;

    @Label("Work-Items")
    long workItems;
  }

  /** A read, write, copy, fill, map, unmap or migration. */
  @Name("dev.clove.Transfer")
  @Label("Transfer")
  static final class Transfer extends Command {
    @Label("Operation")
    String operation;

    @Label("Size")
    @DataAmount
    long bytes;
  }

  static boolean isAnyEnabled() {
    return new Launch().isEnabled()
        | new Transfer().isEnabled()
        | new Build().isEnabled()
        | new Compilation().isEnabled();
  }

  static Object beginBuild(String device, String options) {
    Build event = new Build();
    event.device = device;
    event.options = options;
    event.begin();
    return event;
  }

  static Object beginCompilation(String kernel, String tier) {
    Compilation event = new Compilation();
    event.kernel = kernel;
    event.tier = tier;
    event.begin();
    return event;
  }

  static Object beginLaunch(String device, String kernel, long queue, long workItems) {
    Launch event = new Launch();
    event.kernel = kernel;
    event.workItems = workItems;
    return beginCommand(event, device, queue);
  }

  static Object beginTransfer(String device, String operation, long queue, long bytes) {
    Transfer event = new Transfer();
    event.operation = operation;
    event.bytes = bytes;
    return beginCommand(event, device, queue);
  }

  private static Object beginCommand(Command event, String device, long queue) {
    event.device = device;
    event.queue = queue;
    event.begin();
    return event;
  }

  static void endActivity(Object begun, String error) {
    Activity event = (Activity) begun;
    event.error = error;
    event.commit();
  }
}
