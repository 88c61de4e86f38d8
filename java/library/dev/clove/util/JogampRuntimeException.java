package dev.clove.util;

/**
 * Reports that the native library could not be loaded. It has the name that JOCL programs catch.
 */
public class JogampRuntimeException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Creates the exception. */
  public JogampRuntimeException(String message, Throwable cause) {
    super(message, cause);
  }
}
