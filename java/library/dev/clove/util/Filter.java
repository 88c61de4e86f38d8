package dev.clove.util;

/**
 * Chooses among platforms or devices.
 *
 * @param <I> what is chosen
 */
@FunctionalInterface
public interface Filter<I> {
  /** Returns whether the item is accepted. */
  boolean accept(I item);
}
