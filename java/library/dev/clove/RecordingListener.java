package dev.clove;

import java.lang.ref.WeakReference;
import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;
import jdk.jfr.Recording;

/**
 * Runs a callback whenever a recording starts or stops.
 *
 * <p>The flight recorder keeps its listeners forever, and with them their class loaders. So this
 * class is defined in a loader of its own, and must not refer to any other class of Clove.
 */
final class RecordingListener implements FlightRecorderListener {
  private final WeakReference<Runnable> callback;

  private RecordingListener(Runnable callback) {
    this.callback = new WeakReference<>(callback);
  }

  /** The native library calls this. */
  static void register(Runnable callback) {
    FlightRecorder.addListener(new RecordingListener(callback));
    if (FlightRecorder.isInitialized()) {
      callback.run();
    }
  }

  @Override
  public void recordingStateChanged(Recording recording) {
    Runnable target = callback.get();
    if (target == null) {
      FlightRecorder.removeListener(this);
    } else {
      target.run();
    }
  }
}
