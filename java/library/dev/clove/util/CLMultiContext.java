package dev.clove.util;

import dev.clove.CLContext;
import dev.clove.CLDevice;
import dev.clove.CLPlatform;
import dev.clove.CLResource;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/** Several contexts that are released together; when created here, one for each device. */
public final class CLMultiContext implements CLResource {
  private final List<CLContext> contexts;
  private final AtomicBoolean released = new AtomicBoolean();

  private CLMultiContext(List<CLContext> contexts) {
    this.contexts = contexts;
  }

  /** Creates a context for each device of these platforms. */
  public static CLMultiContext create(CLPlatform... platforms) {
    return create(platforms, CLDevice.Type.ALL);
  }

  /** Creates a context for each device of these platforms that has one of the types. */
  public static CLMultiContext create(CLPlatform[] platforms, CLDevice.Type... types) {
    return create(devices(platforms, platform -> platform.listCLDevices(types)));
  }

  /** Creates a context for each device of these platforms that all the filters accept. */
  @SafeVarargs
  @SuppressWarnings("varargs")
  public static CLMultiContext create(CLPlatform[] platforms, Filter<CLDevice>... filters) {
    return create(devices(platforms, platform -> platform.listCLDevices(filters)));
  }

  /** Creates a context for each of these devices, of which there must be at least one. */
  public static CLMultiContext create(Collection<CLDevice> devices) {
    if (devices.isEmpty()) {
      throw new IllegalArgumentException("there is no device to create a context for");
    }
    return new CLMultiContext(devices.stream().map(CLContext::create).toList());
  }

  private static List<CLDevice> devices(
      CLPlatform[] platforms, Function<CLPlatform, CLDevice[]> list) {
    return Arrays.stream(platforms).map(list).flatMap(Arrays::stream).toList();
  }

  /** Takes ownership of existing contexts. */
  public static CLMultiContext wrap(CLContext... contexts) {
    return new CLMultiContext(List.of(contexts));
  }

  @Override
  public void release() {
    if (released.getAndSet(true)) {
      throw new IllegalStateException("the CLMultiContext was already released");
    }
    close();
  }

  @Override
  public void close() {
    released.set(true);
    contexts.forEach(CLContext::close);
  }

  /** Returns the contexts, or nothing after the release. */
  public List<CLContext> getContexts() {
    return isReleased() ? List.of() : contexts;
  }

  /** Returns the devices of all the contexts. */
  public List<CLDevice> getDevices() {
    return getContexts().stream().map(CLContext::getDevices).flatMap(Arrays::stream).toList();
  }

  @Override
  public boolean isReleased() {
    return released.get();
  }

  @Override
  public String toString() {
    return "CLMultiContext " + getContexts();
  }
}
