/** A pool that runs tasks on several command queues, with one thread for each. */
package dev.clove.util.concurrent;
