package dev.clove;

import dev.clove.util.CLInfo;
import dev.clove.util.Platform;
import java.lang.module.ModuleDescriptor;
import java.util.Objects;
import java.util.Optional;

/** Describes Clove's version and the devices, through the common queries of JOCL's class. */
public final class JoclVersion {
  private static final JoclVersion INSTANCE = new JoclVersion();

  private JoclVersion() {}

  /** Returns the only instance. */
  public static JoclVersion getInstance() {
    return INSTANCE;
  }

  /** Returns {@code dev.clove}. */
  public String getPackageName() {
    return JoclVersion.class.getPackageName();
  }

  /** Returns {@code Clove}. */
  public String getImplementationTitle() {
    return "Clove";
  }

  /** Returns Clove's version, or {@code unknown} if its classes have been moved to another jar. */
  public String getImplementationVersion() {
    return Optional.ofNullable(JoclVersion.class.getModule().getDescriptor())
        .flatMap(ModuleDescriptor::rawVersion)
        .or(() -> Optional.ofNullable(JoclVersion.class.getPackage().getImplementationVersion()))
        .orElse("unknown");
  }

  /** Appends the versions of Clove, the JVM and the system to {@code sb}, which may be null. */
  public StringBuilder getAllVersions(StringBuilder sb) {
    return toString(sb)
        .append(
            "%n%s %s%n%s %s, %s%n"
                .formatted(
                    Platform.getJavaVMName(),
                    Platform.getJavaVersion(),
                    Platform.getOSName(),
                    Platform.getOSVersion(),
                    Platform.getArchName()));
  }

  /** Appends the properties of every platform and device to {@code sb}, which may be null. */
  public StringBuilder getOpenCLTextInfo(StringBuilder sb) {
    return CLInfo.print(Objects.requireNonNullElseGet(sb, StringBuilder::new));
  }

  /** Appends Clove's name and version to {@code sb}, which may be null. */
  public StringBuilder toString(StringBuilder sb) {
    return Objects.requireNonNullElseGet(sb, StringBuilder::new).append(this);
  }

  @Override
  public String toString() {
    return getImplementationTitle() + " " + getImplementationVersion();
  }
}
