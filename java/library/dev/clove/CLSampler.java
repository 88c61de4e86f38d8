package dev.clove;

/** How a kernel turns coordinates into the color of an image. */
public final class CLSampler extends CLObjectResource {
  private final AddressingMode addressing;
  private final FilteringMode filtering;
  private final boolean normalized;

  CLSampler(
      CLContext context, AddressingMode addressing, FilteringMode filtering, boolean normalized) {
    super(
        context,
        new Handle(
            Native.createSampler(context, normalized, addressing.MODE, filtering.MODE),
            context.handle));
    this.addressing = addressing;
    this.filtering = filtering;
    this.normalized = normalized;
  }

  /** Returns how pixels are blended. */
  public FilteringMode getFilteringMode() {
    return filtering;
  }

  /** Returns the addressing mode. */
  public AddressingMode getAddressingMode() {
    return addressing;
  }

  /** Returns whether coordinates run from 0 to 1 rather than counting pixels. */
  public boolean hasNormalizedCoords() {
    return normalized;
  }

  /** How pixels are blended. */
  public enum FilteringMode {
    /** The closest pixel alone. */
    NEAREST(CL.CL_FILTER_NEAREST),
    /** The neighbors, weighted by distance. */
    LINEAR(CL.CL_FILTER_LINEAR);

    /** The OpenCL constant. */
    public final int MODE;

    FilteringMode(int code) {
      MODE = code;
    }

    /** Returns the enum constant with this OpenCL value, or null. */
    public static FilteringMode valueOf(int code) {
      return EnumCodes.find(values(), constant -> constant.MODE, code);
    }
  }

  /** How coordinates outside the image are handled. */
  public enum AddressingMode {
    /** The image again. */
    REPEAT(CL.CL_ADDRESS_REPEAT),
    /** The closest pixel of the edge. */
    CLAMP_TO_EDGE(CL.CL_ADDRESS_CLAMP_TO_EDGE),
    /** The border color. */
    CLAMP(CL.CL_ADDRESS_CLAMP),
    /** The kernel promises to stay inside. */
    NONE(CL.CL_ADDRESS_NONE),
    /** The image again, reflected each time. */
    MIRRORED_REPEAT(CL.CL_ADDRESS_MIRRORED_REPEAT);

    /** The OpenCL constant. */
    public final int MODE;

    AddressingMode(int code) {
      MODE = code;
    }

    /** Returns the enum constant with this OpenCL value, or null. */
    public static AddressingMode valueOf(int code) {
      return EnumCodes.find(values(), constant -> constant.MODE, code);
    }
  }
}
