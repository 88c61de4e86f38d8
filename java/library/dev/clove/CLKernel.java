package dev.clove;

import dev.clove.util.Buffers;
import java.nio.Buffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.util.Arrays;

/**
 * A kernel function with its arguments. Those stay set between launches, and each launch captures
 * them when it is queued.
 *
 * <p>The {@code put} methods set the argument at a cursor and advance it; the {@code set} methods
 * take an index. A number is not converted, so its Java type must match the parameter's, apart from
 * the sign. The kernel keeps the memory objects and samplers that it is given reachable.
 */
public final class CLKernel extends CLObjectResource implements Cloneable {
  /** The function's name. */
  public final String name;

  /** The number of parameters. */
  public final int numArgs;

  private final CLProgram program;

  /** The memory object or sampler of each argument, which must not be collected. */
  private final CLObject[] objectArguments;

  private int position;
  private volatile boolean force32BitArgs;

  CLKernel(CLProgram program, String name) {
    super(program.context, new Handle(Native.createKernel(program, name), program.handle));
    this.program = program;
    this.name = name;
    numArgs = Native.getArgumentCount(this);
    objectArguments = new CLObject[numArgs];
    handle.freeWhenUnreachable(this);
  }

  /** Sets the next argument to a buffer or an image. */
  public synchronized CLKernel putArg(CLMemory<?> value) {
    return setArg(position, value).advance();
  }

  /** Sets the next argument to a short. */
  public synchronized CLKernel putArg(short value) {
    return setArg(position, value).advance();
  }

  /** Sets the next argument to an int. */
  public synchronized CLKernel putArg(int value) {
    return setArg(position, value).advance();
  }

  /** Sets the next argument to a long. */
  public synchronized CLKernel putArg(long value) {
    return setArg(position, value).advance();
  }

  /** Sets the next argument to a float. */
  public synchronized CLKernel putArg(float value) {
    return setArg(position, value).advance();
  }

  /** Sets the next argument to a double. */
  public synchronized CLKernel putArg(double value) {
    return setArg(position, value).advance();
  }

  /** Sets the next argument to a char or uchar. */
  public synchronized CLKernel putByteArg(byte value) {
    return setByteArg(position, value).advance();
  }

  /** Sets the next argument to the half that is nearest to {@code value}. */
  public synchronized CLKernel putHalfArg(float value) {
    return setHalfArg(position, value).advance();
  }

  /** Sets the next argument to a vector or a struct; see {@link #setValueArg}. */
  public synchronized CLKernel putValueArg(Buffer value) {
    return setValueArg(position, value).advance();
  }

  /** Sets the next argument to a sampler. */
  public synchronized CLKernel putSamplerArg(CLSampler value) {
    return setSamplerArg(position, value).advance();
  }

  /** Allocates {@code size} bytes for the next argument, a {@code local} pointer. */
  public synchronized CLKernel putNullArg(int size) {
    return setNullArg(position, size).advance();
  }

  /** Sets the next arguments to buffers or images. */
  public synchronized CLKernel putArgs(CLMemory<?>... values) {
    for (int i = 0; i < values.length; i++) {
      setArg(position + i, values[i]);
    }
    position += values.length;
    return this;
  }

  private CLKernel advance() {
    position++;
    return this;
  }

  /** Moves the cursor to the first argument. Nothing else does that. */
  public synchronized CLKernel rewind() {
    position = 0;
    return this;
  }

  /** Returns the index of the argument that the next {@code put} sets. */
  public synchronized int position() {
    return position;
  }

  /** Sets an argument to a buffer or an image. */
  public CLKernel setArg(int argumentIndex, CLMemory<?> value) {
    Native.setMemoryArgument(this, checkIndex(argumentIndex), value);
    return retain(argumentIndex, value);
  }

  /** Sets an argument to a short. */
  public CLKernel setArg(int argumentIndex, short value) {
    return setScalar(argumentIndex, value, Short.BYTES, false);
  }

  /** Sets an argument to an int. */
  public CLKernel setArg(int argumentIndex, int value) {
    return setScalar(argumentIndex, value, Integer.BYTES, false);
  }

  /** Sets an argument to a long, or to the sampler or memory object with this ID. */
  public CLKernel setArg(int argumentIndex, long value) {
    return setScalar(argumentIndex, value, force32BitArgs ? Integer.BYTES : Long.BYTES, false);
  }

  /** Sets an argument to a float. */
  public CLKernel setArg(int argumentIndex, float value) {
    return setScalar(argumentIndex, Float.floatToRawIntBits(value), Float.BYTES, true);
  }

  /** Sets an argument to a double. */
  public CLKernel setArg(int argumentIndex, double value) {
    return force32BitArgs
        ? setArg(argumentIndex, (float) value)
        : setScalar(argumentIndex, Double.doubleToRawLongBits(value), Double.BYTES, true);
  }

  /** Sets an argument to a char or uchar. */
  public CLKernel setByteArg(int argumentIndex, byte value) {
    return setScalar(argumentIndex, value, Byte.BYTES, false);
  }

  /** Sets an argument to the half that is nearest to {@code value}. */
  public CLKernel setHalfArg(int argumentIndex, float value) {
    return setScalar(argumentIndex, Float.floatToFloat16(value), Short.BYTES, true);
  }

  /**
   * Sets an argument to a vector or a struct: a copy of any NIO buffer from its position to its
   * limit, such as {@code FloatBuffer.wrap(new float[] {1, 2, 3, 4})}. A vector of 3 has the size
   * of 4. The size in bytes of a ByteBuffer are taken as they are, so fill it in native order.
   */
  public CLKernel setValueArg(int argumentIndex, Buffer value) {
    boolean isFloat = value instanceof FloatBuffer || value instanceof DoubleBuffer;
    Native.setBytesArgument(
        this,
        checkIndex(argumentIndex),
        NioBuffers.toByteArray(value),
        Buffers.sizeOfBufferElem(value),
        isFloat);
    return this;
  }

  /** Sets an argument to a sampler. */
  public CLKernel setSamplerArg(int argumentIndex, CLSampler value) {
    Native.setSamplerArgument(this, checkIndex(argumentIndex), value);
    return retain(argumentIndex, value);
  }

  /**
   * Allocates {@code size} bytes for a {@code local} pointer, or sets any other pointer to null.
   */
  public CLKernel setNullArg(int argumentIndex, int size) {
    Native.setNullArgument(this, checkIndex(argumentIndex), size);
    return retain(argumentIndex, null);
  }

  /** Sets the first arguments to buffers or images. */
  public CLKernel setArgs(CLMemory<?>... values) {
    return values.length == 0 ? this : setArgs((Object[]) values);
  }

  /** Sets the first arguments, each a CLMemory, Short, Integer, Long, Float or Double. */
  public CLKernel setArgs(Object... values) {
    if (values == null || values.length == 0) {
      throw new IllegalArgumentException("values is null or empty");
    }
    for (int i = 0; i < values.length; i++) {
      setObject(i, values[i]);
    }
    return this;
  }

  private void setObject(int index, Object value) {
    switch (value) {
      case CLMemory<?> memory -> setArg(index, memory);
      case Short number -> setArg(index, number.shortValue());
      case Integer number -> setArg(index, number.intValue());
      case Long number -> setArg(index, number.longValue());
      case Float number -> setArg(index, number.floatValue());
      case Double number -> setArg(index, number.doubleValue());
      case null, default ->
          throw new IllegalArgumentException(
              "argument " + index + " cannot be " + (value == null ? null : value.getClass()));
    }
  }

  private CLKernel setScalar(int index, long bits, int size, boolean isFloat) {
    boolean isId = Native.setScalarArgument(this, checkIndex(index), bits, size, isFloat);
    return retain(index, isId && bits != 0 ? context.handle.findDescendant(bits) : null);
  }

  private CLKernel retain(int index, CLObject argument) {
    objectArguments[index] = argument;
    return this;
  }

  private int checkIndex(int index) {
    if (index < 0 || index >= numArgs) {
      throw new IndexOutOfBoundsException(
          "kernel " + name + " has " + numArgs + " arguments, so there is none at index " + index);
    }
    return index;
  }

  /** Narrows later long arguments to int, and double arguments to float. It is off by default. */
  public CLKernel setForce32BitArgs(boolean force) {
    force32BitArgs = force;
    return this;
  }

  /** Returns whether long and double arguments are narrowed. */
  public boolean isForce32BitArgsEnabled() {
    return force32BitArgs;
  }

  /** Returns the program that this came from. */
  public CLProgram getProgram() {
    return program;
  }

  /** Returns how a parameter is declared. */
  public ArgInfo getArgInfo(int argumentIndex) {
    Native.ArgumentInfo info = Native.getArgumentInfo(this, checkIndex(argumentIndex));
    return new ArgInfo(info.name(), info.typeName(), ArgKind.valueOf(info.kind()));
  }

  /** Returns the maximum work-group size of this kernel. */
  public long getWorkGroupSize(CLDevice device) {
    return Native.getWorkGroupInfo(this, device).maxSize();
  }

  /** Returns the preferred multiple of the work-group size. */
  public long getPreferredWorkGroupSizeMultiple(CLDevice device) {
    return Native.getWorkGroupInfo(this, device).preferredMultiple();
  }

  /**
   * Returns the size in bytes of local memory that a work-group uses, with the arguments set so
   * far.
   */
  public long getLocalMemorySize(CLDevice device) {
    return Native.getWorkGroupInfo(this, device).localBytes();
  }

  /** Returns the size in bytes of private memory that a work-item uses. */
  public long getPrivateMemSize(CLDevice device) {
    return Native.getWorkGroupInfo(this, device).privateBytes();
  }

  /**
   * Returns the number of work-items in a sub-group, which is the same in every launch. Only the
   * last sub-group of a work-group may have fewer.
   *
   * @throws CLException.CLInvalidOperationException if the device is not Clove's CPU device
   */
  public int getSubGroupSize(CLDevice device) {
    return Native.getSubGroupSize(this, device);
  }

  /** Returns the three sizes of {@code reqd_work_group_size}, or zeros. */
  public long[] getCompileWorkGroupSize(CLDevice device) {
    return Native.getWorkGroupInfo(this, device).requiredSize();
  }

  /**
   * Creates a new kernel of the same function, with {@link #setForce32BitArgs} but no arguments.
   */
  @Override
  public CLKernel clone() {
    return new CLKernel(program, name).setForce32BitArgs(force32BitArgs);
  }

  @Override
  void onRelease() {
    Arrays.fill(objectArguments, null);
  }

  @Override
  String getDetails() {
    return ", name: " + name;
  }

  /**
   * How a parameter is declared.
   *
   * @param name its name
   * @param typeName its type without qualifiers, such as {@code float*}
   * @param kind what it takes
   */
  public record ArgInfo(String name, String typeName, ArgKind kind) {}

  /** What a parameter takes. */
  public enum ArgKind {
    /** A number, a vector or a struct. */
    VALUE,
    /** A buffer, as a {@code global} pointer. */
    GLOBAL,
    /** A buffer, as a {@code constant} pointer. */
    CONSTANT,
    /** A size, for a {@code local} pointer. */
    LOCAL,
    /** An image. */
    IMAGE,
    /** A sampler. */
    SAMPLER,
    /** Unknown, because the driver does not report it. */
    UNKNOWN
  }
}
