package dev.clove;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.clove.CLException.CLInvalidBufferSizeException;
import dev.clove.CLException.CLInvalidMemObjectException;
import dev.clove.CLException.CLInvalidValueException;
import dev.clove.CLException.CLMisalignedSubBufferOffsetException;
import dev.clove.CLMemory.Mem;
import dev.clove.CLSampler.AddressingMode;
import dev.clove.CLSampler.FilteringMode;
import dev.clove.util.Buffers;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Creating memory, its clones and its sub-buffers. */
@Tag("anyDevice")
class MemoryTest extends Fixture {
  private final int aligned = (int) device.getMemBaseAddrAlign() / 8;

  @Test
  void measuresTypedBuffersInElementsAndOthersInBytes() {
    CLBuffer<DoubleBuffer> typed = context.createDoubleBuffer(10);
    assertEquals(ByteOrder.nativeOrder(), typed.getBuffer().order());
    typed.getBuffer().limit(4);
    assertInts(
        new int[] {
          typed.getNIOCapacity(), typed.getNIOSize(), typed.getCLCapacity(), typed.getElementSize()
        },
        4,
        32,
        10,
        8);
    assertEquals(80, typed.getCLSize());

    CLBuffer<?> plain = context.createBuffer(12);
    assertNull(plain.getBuffer());
    assertInts(
        new int[] {
          plain.getNIOCapacity(), plain.getNIOSize(), plain.getCLCapacity(), plain.getElementSize()
        },
        0,
        0,
        12,
        1);
    assertInts(readInts(plain), 0, 0, 0);
    assertThrows(IllegalArgumentException.class, () -> context.createBuffer(12, Mem.COPY_BUFFER));
    assertThrows(CLInvalidBufferSizeException.class, () -> context.createBuffer(0));
    assertThrows(CLInvalidValueException.class, () -> context.createBuffer(-1));
  }

  @Test
  void preservesFlags() {
    assertEquals(EnumSet.of(Mem.READ_WRITE), context.createByteBuffer(4).getConfig());
    assertEquals(EnumSet.noneOf(Mem.class), context.createByteBuffer(4, 0).getConfig());
    assertFalse(context.createByteBuffer(4, Mem.COPY_BUFFER).isReadWrite());
    assertTrue(context.createByteBuffer(4, Mem.READ_ONLY, Mem.ALLOCATE_BUFFER).isReadOnly());
    assertTrue(context.createByteBuffer(4, Mem.WRITE_ONLY).isWriteOnly());
    assertThrows(
        CLInvalidValueException.class,
        () -> context.createByteBuffer(4, Mem.USE_BUFFER, Mem.COPY_BUFFER));
    assertNull(Mem.valueOf(64));
  }

  @Test
  void initializesFromNioBufferOnlyWithHostFlags() {
    IntBuffer host = Buffers.newDirectIntBuffer(new int[] {1, 2, 3}).limit(2);
    CLBuffer<IntBuffer> separate = context.createBuffer(host);
    CLBuffer<IntBuffer> copied = context.createBuffer(host, Mem.COPY_BUFFER);
    CLBuffer<IntBuffer> shared = context.createBuffer(host, Mem.USE_BUFFER);
    host.put(0, 9);
    assertSame(host, separate.getBuffer());
    assertInts(readInts(separate), 0, 0);
    assertInts(readInts(copied), 1, 2);
    assertInts(readInts(shared), 9, 2);
    queue
        .putFillBuffer(shared, IntBuffer.wrap(new int[] {5}))
        .putMapBuffer(shared, CLMemory.Map.READ, true);
    assertInts(toIntArray(host.clear()), 5, 5, 3);
  }

  @Test
  void rejectsHeapAndReadOnlyBuffers() {
    assertThrowsWithMessage(
        IllegalArgumentException.class,
        () -> context.createBuffer(IntBuffer.allocate(4)),
        "not direct");
    CLBuffer<IntBuffer> buffer = createBufferOf(1, 2);
    assertThrowsWithMessage(
        IllegalArgumentException.class,
        () -> queue.putReadBuffer(buffer.cloneWith(IntBuffer.allocate(2)), true),
        "not direct");

    IntBuffer readOnly = Buffers.newDirectIntBuffer(new int[] {3, 4}).asReadOnlyBuffer();
    assertThrowsWithMessage(
        CLException.class,
        () -> queue.putReadBuffer(buffer.cloneWith(readOnly), true),
        "read-only");
    assertThrowsWithMessage(
        CLException.class, () -> context.createBuffer(readOnly, Mem.USE_BUFFER), "read-only");
    assertInts(readInts(context.createBuffer(readOnly, Mem.READ_ONLY, Mem.USE_BUFFER)), 3, 4);
    queue.putWriteBuffer(buffer.cloneWith(readOnly), true);
    assertInts(readInts(buffer), 3, 4);
  }

  @Test
  void replacesNioBufferWithoutCopying() {
    CLBuffer<Buffer> buffer = createBufferOf(1, 2).cloneWith(null);
    assertSame(buffer, buffer.use(Buffers.newDirectShortBuffer(4)));
    assertInts(new int[] {buffer.getElementSize(), buffer.getCLCapacity()}, 2, 4);
    assertThrows(IllegalArgumentException.class, () -> buffer.use(Buffers.newDirectIntBuffer(2)));
    assertNull(buffer.use(null).getBuffer());
    assertInts(readInts(buffer), 1, 2);
  }

  @Test
  void freesMemoryWhenCloneIsReleased() {
    CLBuffer<IntBuffer> original = createBufferOf(1);
    CLBuffer<ByteBuffer> clone = original.cloneWith(Buffers.newDirectByteBuffer(4));
    assertEquals(original, clone);
    assertEquals(original.hashCode(), clone.hashCode());
    assertEquals(1, context.getMemoryObjects().size());
    clone.release();
    assertEquals(List.of(), context.getMemoryObjects());
    assertEquals(0, context.getUsage().bytes());
    assertFalse(original.isReleased());
    assertEquals(1, original.getBuffer().get(0));
  }

  @Test
  void wrapsExistingMemoryInSubclass() {
    CLBuffer<IntBuffer> original = createBufferOf(1, 2);
    CLMemory<IntBuffer> wrapper =
        new CLMemory<>(
            context,
            original.getBuffer(),
            CLMemory.getSizeImpl(context, original.ID),
            original.ID,
            0) {
          @Override
          public <T extends Buffer> CLMemory<T> cloneWith(T directBuffer) {
            return original.cloneWith(directBuffer);
          }
        };
    assertEquals(2, wrapper.clCapacity);
    queue.putNativeKernel(memory -> memory[0].putInt(7), wrapper);
    assertInts(readInts(original), 7, 2);
    assertThrows(CLInvalidMemObjectException.class, () -> CLMemory.getSizeImpl(context, queue.ID));
  }

  @Test
  void aliasesParentOnHostAndDevice() {
    int start = aligned / 4;
    CLBuffer<IntBuffer> parent = createBufferOf(createRange(start + 4));
    CLSubBuffer<IntBuffer> child = parent.createSubBuffer(start, 2);
    assertInts(new int[] {child.getOffset(), child.getCLOffset()}, start, aligned);
    assertInts(toIntArray(child.getBuffer()), start, start + 1);
    child.getBuffer().put(1, -1);
    queue.putWriteBuffer(child, true);
    assertEquals(-1, parent.getBuffer().get(start + 1));
    assertEquals(-1, readInts(parent)[start + 1]);

    assertEquals(List.of(child), parent.getSubBuffers());
    assertEquals(List.of(), parent.cloneWith(null).getSubBuffers());
    assertEquals(List.of(parent), context.getMemoryObjects());
    assertNotEquals(child, child.cloneWith(null));
    child.release();
    assertEquals(List.of(), parent.getSubBuffers());
  }

  @Test
  void validatesSubBuffers() {
    CLBuffer<?> parent = context.createBuffer(2 * aligned, Mem.READ_ONLY);
    CLSubBuffer<?> child = parent.createSubBuffer(aligned, 8, Mem.READ_ONLY);
    assertEquals(8, child.getCLSize());
    assertThrows(UnsupportedOperationException.class, () -> child.createSubBuffer(0, 4));
    assertThrows(IllegalArgumentException.class, () -> createBufferOf(1, 2).createSubBuffer(0, 3));
    assertThrows(CLInvalidValueException.class, () -> parent.createSubBuffer(0, 8));
    assertThrows(
        CLInvalidValueException.class,
        () -> parent.createSubBuffer(aligned, aligned + 1, Mem.READ_ONLY));
    assertThrows(
        CLMisalignedSubBufferOffsetException.class,
        () -> parent.createSubBuffer(1, 8, Mem.READ_ONLY));
    parent.release();
    assertTrue(child.isReleased());
  }

  @Test
  void runsDestructorsNewestFirstAfterLastCommand() throws Exception {
    BlockingQueue<Object> calls = new LinkedBlockingQueue<>();
    CLBuffer<IntBuffer> buffer = createBufferOf(1);
    CLBuffer<?> clone = buffer.cloneWith(null);
    buffer.registerDestructorCallback(memory -> calls.add("older"));
    clone.registerDestructorCallback(calls::add);
    CLUserEvent gate = blockQueue();
    queue.putReadBuffer(buffer, false);
    buffer.release();
    assertNull(calls.poll());
    gate.setComplete();
    assertSame(clone, calls.take());
    assertEquals("older", calls.take());
  }

  @Test
  void reportsUsage() {
    List<CLResource> live =
        List.of(
            context.createBuffer(100),
            context.createSampler(AddressingMode.CLAMP, FilteringMode.NEAREST, false));
    context.createIntBuffer(5).release();
    assertEquals(new CLContext.Usage(100, 1, 1, 0, 0, 1, 0), context.getUsage());
    live.forEach(CLResource::release);
  }
}
