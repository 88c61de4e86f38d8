// The lock is released inside the loop, so work-items that run in lockstep can all finish.
//> launch count 150 local 50
//>   lock = int[1]
//>   counter = int[1]
//>   expect counter = int[] 150
//>   expect lock = int[] 0
kernel void count(volatile global int* lock, volatile global int* counter) {
    for (bool is_done = false; !is_done;) {
        if (atomic_cmpxchg(lock, 0, 1) == 0) {
            *counter += 1;
            is_done = true;
            atomic_xchg(lock, 0);
        }
    }
}
