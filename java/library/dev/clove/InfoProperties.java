package dev.clove;

import dev.clove.util.Filter;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/** Formats the properties of platforms and devices, and selects among them. */
final class InfoProperties {
  private InfoProperties() {}

  /**
   * Calls each {@link CLProperty} getter. The value of a getter that throws is the exception's
   * text.
   */
  static Map<String, String> collect(Object source) {
    Map<String, String> properties = new TreeMap<>();
    for (Method getter : source.getClass().getMethods()) {
      CLProperty property = getter.getAnnotation(CLProperty.class);
      if (property != null) {
        properties.put(property.value(), invokeGetter(source, getter));
      }
    }
    return properties;
  }

  private static String invokeGetter(Object source, Method getter) {
    try {
      Object value = getter.invoke(source);
      return value instanceof int[] numbers ? Arrays.toString(numbers) : String.valueOf(value);
    } catch (ReflectiveOperationException e) {
      return Objects.requireNonNullElse(e.getCause(), e).toString();
    }
  }

  /** Splits a list of extensions. */
  static Set<String> splitWords(String text) {
    return text.isBlank()
        ? Set.of()
        : Collections.unmodifiableSet(new LinkedHashSet<>(List.of(text.strip().split(" +"))));
  }

  /**
   * Returns the first device with the most compute units times clock rate, or null if there is
   * none.
   */
  static CLDevice findFastest(CLDevice[] devices) {
    CLDevice best = null;
    for (CLDevice device : devices) {
      if (best == null || estimateFlops(device) > estimateFlops(best)) {
        best = device;
      }
    }
    return best;
  }

  private static long estimateFlops(CLDevice device) {
    return (long) device.getMaxComputeUnits() * device.getMaxClockFrequency();
  }

  /** Returns the candidates that every filter accepts. Null means no filters. */
  static <T> T[] filter(T[] candidates, Filter<T>[] filters) {
    List<T> accepted = new ArrayList<>(Arrays.asList(candidates));
    for (int i = 0; filters != null && i < filters.length; i++) {
      Filter<T> filter = filters[i];
      accepted.removeIf(candidate -> !filter.accept(candidate));
    }
    return accepted.toArray(Arrays.copyOf(candidates, 0));
  }
}
