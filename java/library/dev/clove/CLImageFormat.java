package dev.clove;

import java.util.Objects;

/** The channels of a pixel, and how each is stored. Formats are equal if both parts are. */
public final class CLImageFormat {
  private ChannelOrder order;
  private ChannelType type;

  /** Creates a format. */
  public CLImageFormat(ChannelOrder order, ChannelType type) {
    setImageChannelOrder(order).setImageChannelDataType(type);
  }

  /** Changes the channels. */
  public CLImageFormat setImageChannelOrder(ChannelOrder order) {
    this.order = Objects.requireNonNull(order);
    return this;
  }

  /** Changes how each channel is stored. */
  public CLImageFormat setImageChannelDataType(ChannelType type) {
    this.type = Objects.requireNonNull(type);
    return this;
  }

  /** Returns the channels. */
  public ChannelOrder getImageChannelOrder() {
    return order;
  }

  /** Returns how each channel is stored. */
  public ChannelType getImageChannelDataType() {
    return type;
  }

  /** Returns whether kernels access the channels as integers, rather than as floats. */
  boolean hasIntegerChannels() {
    return switch (type) {
      case SIGNED_INT8, SIGNED_INT16, SIGNED_INT32, UNSIGNED_INT8, UNSIGNED_INT16, UNSIGNED_INT32 ->
          true;
      default -> false;
    };
  }

  CLImageFormat copy() {
    return new CLImageFormat(order, type);
  }

  @Override
  public String toString() {
    return "CLImageFormat [" + order + ", " + type + "]";
  }

  @Override
  public boolean equals(Object obj) {
    return obj instanceof CLImageFormat other && order == other.order && type == other.type;
  }

  @Override
  public int hashCode() {
    return 31 * order.ORDER + type.TYPE;
  }

  /** The channels of a pixel, in their order in memory. */
  public enum ChannelOrder {
    /** Red. */
    R(CL.CL_R),
    /** Red, with a transparent border. */
    Rx(CL.CL_Rx),
    /** Alpha. */
    A(CL.CL_A),
    /** Red, green. */
    RG(CL.CL_RG),
    /** Red, green, with a transparent border. */
    RGx(CL.CL_RGx),
    /** Red, alpha. */
    RA(CL.CL_RA),
    /** Red, green, blue, packed. */
    RGB(CL.CL_RGB),
    /** Red, green, blue, packed, with a transparent border. */
    RGBx(CL.CL_RGBx),
    /** Red, green, blue, alpha. */
    RGBA(CL.CL_RGBA),
    /** Alpha, red, green, blue. */
    ARGB(CL.CL_ARGB),
    /** Blue, green, red, alpha. */
    BGRA(CL.CL_BGRA),
    /** One value for all four channels. */
    INTENSITY(CL.CL_INTENSITY),
    /** One value for the three colors. */
    LUMINANCE(CL.CL_LUMINANCE);

    /** The OpenCL constant. */
    public final int ORDER;

    ChannelOrder(int code) {
      ORDER = code;
    }

    /** Returns the enum constant with this OpenCL value, or null. */
    public static ChannelOrder valueOf(int code) {
      return EnumCodes.find(values(), constant -> constant.ORDER, code);
    }
  }

  /** How a channel is stored. */
  public enum ChannelType {
    /** 8 bits, read as -1 to 1. */
    SNORM_INT8(CL.CL_SNORM_INT8),
    /** 16 bits, read as -1 to 1. */
    SNORM_INT16(CL.CL_SNORM_INT16),
    /** 8 bits, read as 0 to 1. */
    UNORM_INT8(CL.CL_UNORM_INT8),
    /** 16 bits, read as 0 to 1. */
    UNORM_INT16(CL.CL_UNORM_INT16),
    /** Three colors of 5, 6 and 5 bits. */
    UNORM_SHORT_565(CL.CL_UNORM_SHORT_565),
    /** Three colors of 5 bits. */
    UNORM_SHORT_555(CL.CL_UNORM_SHORT_555),
    /** Three colors of 10 bits. */
    UNORM_INT_101010(CL.CL_UNORM_INT_101010),
    /** A signed integer of 8 bits. */
    SIGNED_INT8(CL.CL_SIGNED_INT8),
    /** A signed integer of 16 bits. */
    SIGNED_INT16(CL.CL_SIGNED_INT16),
    /** A signed integer of 32 bits. */
    SIGNED_INT32(CL.CL_SIGNED_INT32),
    /** An unsigned integer of 8 bits. */
    UNSIGNED_INT8(CL.CL_UNSIGNED_INT8),
    /** An unsigned integer of 16 bits. */
    UNSIGNED_INT16(CL.CL_UNSIGNED_INT16),
    /** An unsigned integer of 32 bits. */
    UNSIGNED_INT32(CL.CL_UNSIGNED_INT32),
    /** A float of 16 bits. */
    HALF_FLOAT(CL.CL_HALF_FLOAT),
    /** A float of 32 bits. */
    FLOAT(CL.CL_FLOAT);

    /** The OpenCL constant. */
    public final int TYPE;

    ChannelType(int code) {
      TYPE = code;
    }

    /** Returns the enum constant with this OpenCL value, or null. */
    public static ChannelType valueOf(int code) {
      return EnumCodes.find(values(), constant -> constant.TYPE, code);
    }
  }
}
