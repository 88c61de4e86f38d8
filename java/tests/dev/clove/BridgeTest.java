package dev.clove;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.clove.CLException.CLInvalidMemObjectException;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** The boundary between Java and the native library. */
class BridgeTest extends Fixture {
  /** Loading has already checked that each native in Rust has its method, with the same types. */
  @Test
  void registersEveryDeclaredNativeMethod() throws IllegalAccessException {
    for (Method method : Native.class.getDeclaredMethods()) {
      if (Modifier.isNative(method.getModifiers())) {
        Object[] zeros =
            Arrays.stream(method.getParameterTypes())
                .map(type -> Array.get(Array.newInstance(type, 1), 0))
                .toArray();
        try {
          method.invoke(null, zeros);
        } catch (InvocationTargetException e) {
          assertFalse(e.getCause() instanceof UnsatisfiedLinkError, method::toString);
        }
      }
    }
  }

  @Test
  @EnabledIfSystemProperty(named = TestHooks.PROPERTY, matches = "true")
  void convertsPanicToException() {
    assertThrowsWithMessage(CLException.class, TestHooks::triggerPanic, "triggered by a test");
  }

  @Test
  void rejectsHandleOfAnotherType() {
    assertThrows(CLInvalidMemObjectException.class, () -> Native.getMemorySize(queue.ID));
    assertThrows(CLInvalidMemObjectException.class, () -> Native.getMemorySize(Long.MAX_VALUE));
  }
}
