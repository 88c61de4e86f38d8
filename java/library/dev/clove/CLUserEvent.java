package dev.clove;

/** An event that the program completes itself. If it is released before that, it fails. */
public final class CLUserEvent extends CLEvent {
  private CLUserEvent(CLContext context) {
    super(context, Native.createUserEvent(context));
  }

  /** Creates an event whose status is {@code SUBMITTED}. */
  public static CLUserEvent create(CLContext context) {
    return new CLUserEvent(context);
  }

  /**
   * Completes the event, once, as {@code COMPLETE} or {@code ERROR}. An error fails what waits for
   * it.
   */
  public CLUserEvent setStatus(CLEvent.ExecutionStatus status) {
    Native.setUserEventStatus(this, status.STATUS);
    return this;
  }

  /** Completes the event as {@code COMPLETE}. */
  public CLUserEvent setComplete() {
    return setStatus(ExecutionStatus.COMPLETE);
  }

  @Override
  public CommandType getType() {
    return CommandType.USER;
  }
}
