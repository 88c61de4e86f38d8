package dev.clove;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.clove.CLMemory.Map;
import dev.clove.CLMemory.Mem;
import dev.clove.util.Buffers;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An arena stays open while a command uses its memory, and closed memory is never accessed. */
@Tag("anyDevice")
class ArenaTest extends Fixture {
  private final CLKernel kernel = buildKernel(COUNT);
  private final CLBuffer<?> other = context.createBuffer(16);

  private static Arena createArena(boolean shared) {
    return shared ? Arena.ofShared() : Arena.ofConfined();
  }

  private static IntBuffer asIntBuffer(MemorySegment segment) {
    return Buffers.nativeOrder(segment.asByteBuffer()).asIntBuffer();
  }

  /** Returns each kind of command, prepared for 16 bytes of host memory. */
  private List<Runnable> prepareCommands(MemorySegment host) {
    IntBuffer typed = asIntBuffer(host).duplicate().slice();
    CLBuffer<?> paired = context.createBuffer(typed);
    CLImage2d<?> pairedImage = context.createImage2d(typed, 2, 2, RGBA8);
    CLImage2d<?> image = context.createImage2d(typed, 2, 2, RGBA8, Mem.USE_BUFFER);
    CLBuffer<?> shared = context.createBuffer(host, Mem.USE_BUFFER);
    CLImage1d<?> imageOfBuffer = context.createImage1dOfBuffer(shared, 4, RGBA8);
    Function<CLBuffer<?>, Runnable> launch =
        buffer -> () -> queue.put1DRangeKernel(kernel.setArg(0, buffer), 0, 4, 0);
    return List.of(
        launch.apply(shared),
        launch.apply(shared.createSubBuffer(0, 16)),
        launch.apply(context.createBuffer(typed, Mem.USE_BUFFER)),
        () -> queue.putReadBuffer(paired, false),
        () -> queue.putWriteBufferAt(other, 0, host, false),
        () -> queue.putReadBufferRect(paired, 0, 0, 0, 0, 8, 2, false, null, null),
        () -> queue.putWriteImage(pairedImage, false),
        () -> queue.putCopyBuffer(shared, other),
        () -> queue.putFillBuffer(shared, IntBuffer.allocate(1)),
        () -> queue.putCopyImageToBuffer(image, other),
        () ->
            queue.putCopyImageToBuffer(
                imageOfBuffer, other, imageOfBuffer.getRegion(), 0, null, null),
        () -> queue.putNativeKernel(memory -> memory[0].putInt(1), shared),
        () -> queue.putUnmapMemory(shared, queue.putMapSegment(shared, Map.WRITE, false)));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void keepsArenaOpenUntilCommandCompletesOrIsCancelled(boolean shared) {
    List<Consumer<CLUserEvent>> completions =
        List.of(
            gate -> {
              gate.setComplete();
              queue.finish();
            },
            _ -> assertFalse(queue.finishWithin(0, TimeUnit.SECONDS)));
    int commandCount = prepareCommands(Arena.ofAuto().allocate(16)).size();
    for (Consumer<CLUserEvent> complete : completions) {
      for (int index = 0; index < commandCount; index++) {
        Arena arena = createArena(shared);
        Runnable command = prepareCommands(arena.allocate(16)).get(index);
        CLUserEvent gate = blockQueue();
        command.run();
        assertThrows(IllegalStateException.class, arena::close, "command " + index);
        complete.accept(gate);
        arena.close();
        assertThrows(IllegalStateException.class, command::run, "command " + index);
      }
    }
  }

  @Test
  void rejectsNewBufferOverClosedArena() {
    Arena arena = Arena.ofShared();
    ByteBuffer host = arena.allocate(16).asByteBuffer();
    arena.close();
    assertThrows(IllegalStateException.class, () -> context.createBuffer(host, Mem.USE_BUFFER));
    assertThrows(IllegalStateException.class, () -> context.createBuffer(host, Mem.COPY_BUFFER));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void invalidatesViewsWhenArenaCloses(boolean shared) {
    Arena arena = createArena(shared);
    MemorySegment host = arena.allocate(4);
    CLBuffer<?> buffer = context.createBuffer(host, Mem.USE_BUFFER);
    CompletableFuture<ByteBuffer> kernelView = new CompletableFuture<>();
    queue.putNativeKernel(memory -> kernelView.complete(memory[0].putInt(0, 5)), buffer);
    ByteBuffer mapped = queue.putMapBuffer(buffer, Map.READ, true);
    assertEquals(5, mapped.getInt(0));
    assertThrows(IllegalStateException.class, arena::close);
    queue.putUnmapMemory(buffer, mapped).finish();
    arena.close();
    assertThrows(IllegalStateException.class, () -> mapped.getInt(0));
    assertThrows(IllegalStateException.class, () -> kernelView.join().getInt(0));
    assertThrows(IllegalStateException.class, () -> readInts(buffer));
  }

  @Test
  void rejectsConfinedMemoryOnAnotherThread() {
    try (Arena arena = Arena.ofConfined()) {
      kernel.setArg(0, context.createBuffer(arena.allocate(4), Mem.USE_BUFFER));
      CompletableFuture<?> launch =
          CompletableFuture.runAsync(() -> queue.putTask(kernel), Thread.ofPlatform()::start);
      assertInstanceOf(
          WrongThreadException.class,
          assertThrows(CompletionException.class, launch::join).getCause());
    }
  }

  @Test
  void retainsAutomaticArenaUntilCommandCompletes() throws Exception {
    CLUserEvent gate = blockQueue();
    MemorySegment host = Arena.ofAuto().allocateFrom(JAVA_INT, 1, 2, 3, 4);
    WeakReference<Object> scope = new WeakReference<>(host.scope());
    queue.putWriteBufferAt(other, 0, host, false);
    host = null;
    System.gc();
    assertFalse(scope.refersTo(null));
    gate.setComplete();
    assertInts(readInts(other), 1, 2, 3, 4);
    collectUntil(() -> scope.refersTo(null));
  }
}
