/** Helpers for choosing devices, configuring builds, making NIO buffers and dividing work. */
package dev.clove.util;
