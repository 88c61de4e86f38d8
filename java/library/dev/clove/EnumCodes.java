package dev.clove;

import java.util.EnumSet;
import java.util.function.ToLongFunction;

/** Converts between enum constants and the OpenCL numbers that they represent. */
final class EnumCodes {
  private EnumCodes() {}

  /** Returns the constant with this code, or null. */
  static <E> E find(E[] constants, ToLongFunction<E> codeOf, long code) {
    for (E constant : constants) {
      if (codeOf.applyAsLong(constant) == code) {
        return constant;
      }
    }
    return null;
  }

  /** Returns the constants whose bits are set. */
  static <E extends Enum<E>> EnumSet<E> decode(Class<E> type, ToLongFunction<E> bitOf, long bits) {
    EnumSet<E> constants = EnumSet.allOf(type);
    constants.removeIf(constant -> (bitOf.applyAsLong(constant) & bits) == 0);
    return constants;
  }
}
