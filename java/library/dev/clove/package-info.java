/**
 * OpenCL for Java, with JOCL's API. Start at {@link dev.clove.CLContext}: it creates buffers and
 * programs, and its devices create the {@link dev.clove.CLCommandQueue queues} that run them.
 *
 * <p>Every object may be shared between threads. Using one after its release throws.
 */
package dev.clove;
