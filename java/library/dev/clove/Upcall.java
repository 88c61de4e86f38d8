package dev.clove;

import java.util.function.Consumer;

/**
 * Java code that the native library calls, on any thread.
 *
 * @param <T> the type of the argument that the library passes
 */
@FunctionalInterface
interface Upcall<T> {
  Object invoke(T argument);

  /** Adapts a listener, which has no result. */
  static <T> Upcall<T> ofListener(Consumer<T> listener) {
    return argument -> {
      listener.accept(argument);
      return null;
    };
  }
}
