package dev.clove;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;

/** Has the native library report {@link FlightEvents} while a recording has any of them enabled. */
final class FlightRecording implements Runnable {
  /** The listener references it weakly. */
  private static final FlightRecording CALLBACK = new FlightRecording();

  private FlightRecording() {}

  /** Does nothing in a runtime image that has no flight recorder. */
  static void watchRecordings() {
    if (ModuleLayer.boot().findModule("jdk.jfr").isPresent()) {
      try (InputStream in = FlightRecording.class.getResourceAsStream("RecordingListener.class")) {
        ClassLoader loader = new URLClassLoader(new URL[0], null);
        Native.registerRecordingListener(loader, in.readAllBytes(), CALLBACK);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  @Override
  public synchronized void run() {
    Native.setFlightRecording(FlightEvents.isAnyEnabled());
  }
}
