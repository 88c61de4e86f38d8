package dev.clove;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** The progress of one command. Commands put their events into a {@link CLEventList}. */
public class CLEvent extends CLObjectResource {
  CLEvent(CLContext context, long id) {
    super(context, new Handle(id, null));
    handle.freeWhenUnreachable(this);
  }

  /**
   * Calls the listener once, when the command completes or fails; immediately if it already has.
   */
  public void registerCallback(CLEventListener callback) {
    Objects.requireNonNull(callback);
    Native.addEventCallback(
        this,
        Upcall.ofListener(failure ->
            callback.eventStateChanged(
                this, failure == null ? CL.CL_COMPLETE : failure.errorcode)));
  }

  /**
   * Returns a future that completes as the command does, with this event or with its {@link
   * CLException}. A failed future reports the failure to the calling thread, as a blocking call
   * does. It outlives the event's release. To stop the command, use {@link #cancel}.
   */
  public CompletableFuture<CLEvent> toCompletableFuture() {
    CompletableFuture<CLEvent> future = new CompletableFuture<>();
    Native.addResultCallback(
        this,
        failure -> failure == null ? future.complete(this) : future.completeExceptionally(failure),
        Waits.createRequest());
    return future;
  }

  /** Stops the command, which then fails, unless it has already completed. */
  public void cancel() {
    Native.cancelEvent(this);
  }

  /** Returns the execution status. */
  public ExecutionStatus getStatus() {
    return ExecutionStatus.valueOf(getStatusCode());
  }

  /** Returns whether the command has completed successfully. */
  public boolean isComplete() {
    return getStatusCode() == CL.CL_COMPLETE;
  }

  /** Returns the status code, or the negative error code of a failure. */
  public int getStatusCode() {
    return Native.getEventStatus(this);
  }

  /** Returns the kind of command. */
  public CommandType getType() {
    return CommandType.valueOf(Native.getEventType(this));
  }

  /** Returns a time in nanoseconds. The command must be complete, and its queue profiling. */
  public long getProfilingInfo(ProfilingCommand command) {
    Native.EventProfile profile = Native.getEventProfile(this);
    return switch (command) {
      case QUEUED -> profile.queued();
      case SUBMIT -> profile.submitted();
      case START -> profile.started();
      case END -> profile.ended();
    };
  }

  @Override
  String getDetails() {
    return isReleased() ? "" : ", type: " + getType() + ", status: " + getStatus();
  }

  /** The timestamps of a command. */
  public enum ProfilingCommand {
    /** It was put in the queue. */
    QUEUED(CL.CL_PROFILING_COMMAND_QUEUED),
    /** It was handed to the device. */
    SUBMIT(CL.CL_PROFILING_COMMAND_SUBMIT),
    /** It began to run. */
    START(CL.CL_PROFILING_COMMAND_START),
    /** It completed. */
    END(CL.CL_PROFILING_COMMAND_END);

    /** The OpenCL constant. */
    public final int COMMAND;

    ProfilingCommand(int code) {
      COMMAND = code;
    }

    /** Returns the enum constant with this OpenCL value, or null. */
    public static ProfilingCommand valueOf(int code) {
      return EnumCodes.find(values(), constant -> constant.COMMAND, code);
    }
  }

  /** The execution status of a command. */
  public enum ExecutionStatus {
    /** It waits for other commands. */
    QUEUED(CL.CL_QUEUED),
    /** It waits for the device. */
    SUBMITTED(CL.CL_SUBMITTED),
    /** It is running. */
    RUNNING(CL.CL_RUNNING),
    /** It has completed successfully. */
    COMPLETE(CL.CL_COMPLETE),
    /** It has failed. */
    ERROR(-1);

    /** The OpenCL constant. */
    public final int STATUS;

    ExecutionStatus(int code) {
      STATUS = code;
    }

    /**
     * Returns the enum constant with this OpenCL value, or null. Every negative one is {@link
     * #ERROR}.
     */
    public static ExecutionStatus valueOf(int code) {
      return EnumCodes.find(values(), constant -> constant.STATUS, Math.max(code, ERROR.STATUS));
    }
  }

  /** The kinds of command. */
  public enum CommandType {
    /** A kernel over a range. */
    NDRANGE_KERNEL(CL.CL_COMMAND_NDRANGE_KERNEL),
    /** A kernel of one work-item. */
    TASK(CL.CL_COMMAND_TASK),
    /** A kernel in Java. */
    NATIVE_KERNEL(CL.CL_COMMAND_NATIVE_KERNEL),
    /** A read of a buffer. */
    READ_BUFFER(CL.CL_COMMAND_READ_BUFFER),
    /** A write of a buffer. */
    WRITE_BUFFER(CL.CL_COMMAND_WRITE_BUFFER),
    /** A copy between buffers. */
    COPY_BUFFER(CL.CL_COMMAND_COPY_BUFFER),
    /** A read of an image. */
    READ_IMAGE(CL.CL_COMMAND_READ_IMAGE),
    /** A write of an image. */
    WRITE_IMAGE(CL.CL_COMMAND_WRITE_IMAGE),
    /** A copy between images. */
    COPY_IMAGE(CL.CL_COMMAND_COPY_IMAGE),
    /** A copy from a buffer to an image. */
    COPY_BUFFER_TO_IMAGE(CL.CL_COMMAND_COPY_BUFFER_TO_IMAGE),
    /** A copy from an image to a buffer. */
    COPY_IMAGE_TO_BUFFER(CL.CL_COMMAND_COPY_IMAGE_TO_BUFFER),
    /** A map of a buffer. */
    MAP_BUFFER(CL.CL_COMMAND_MAP_BUFFER),
    /** A map of an image. */
    MAP_IMAGE(CL.CL_COMMAND_MAP_IMAGE),
    /** An unmap. */
    UNMAP_MEM_OBJECT(CL.CL_COMMAND_UNMAP_MEM_OBJECT),
    /** A marker. */
    MARKER(CL.CL_COMMAND_MARKER),
    /** A read of a box in a buffer. */
    READ_BUFFER_RECT(CL.CL_COMMAND_READ_BUFFER_RECT),
    /** A write of a box in a buffer. */
    WRITE_BUFFER_RECT(CL.CL_COMMAND_WRITE_BUFFER_RECT),
    /** A copy of a box between buffers. */
    COPY_BUFFER_RECT(CL.CL_COMMAND_COPY_BUFFER_RECT),
    /** A user event. */
    USER(CL.CL_COMMAND_USER),
    /** An acquisition of OpenGL objects. */
    ACQUIRE_GL_OBJECTS(CL.CL_COMMAND_ACQUIRE_GL_OBJECTS),
    /** A release of OpenGL objects. */
    RELEASE_GL_OBJECTS(CL.CL_COMMAND_RELEASE_GL_OBJECTS),
    /** An OpenGL fence. */
    GL_FENCE_SYNC_OBJECT_KHR(CL.CL_COMMAND_GL_FENCE_SYNC_OBJECT_KHR),
    /** A barrier. */
    BARRIER(CL.CL_COMMAND_BARRIER),
    /** A migration of memory objects. */
    MIGRATE_MEM_OBJECTS(CL.CL_COMMAND_MIGRATE_MEM_OBJECTS),
    /** A fill of a buffer. */
    FILL_BUFFER(CL.CL_COMMAND_FILL_BUFFER),
    /** A fill of an image. */
    FILL_IMAGE(CL.CL_COMMAND_FILL_IMAGE);

    /** The OpenCL constant. */
    public final int TYPE;

    CommandType(int code) {
      TYPE = code;
    }

    /** Returns the enum constant with this OpenCL value, or null. */
    public static CommandType valueOf(int code) {
      return EnumCodes.find(values(), constant -> constant.TYPE, code);
    }
  }
}
