// A large work-group keeps a private array across a barrier, with a guard on each element. The last work-item has only five.
//> launch copy 2048 local 2048
//>   in = long[32757] random -1e15 1e15 seed 1
//>   out = long[32757]
//>   n = int 32757
//>   expect out = long[32757] random -1e15 1e15 seed 1
#define FOUR(step, i) step(i) step(i + 1) step(i + 2) step(i + 3)
#define SIXTEEN(step) FOUR(step, 0) FOUR(step, 4) FOUR(step, 8) FOUR(step, 12)
#define LOAD(i) if (first + i < n) kept[i] = in[first + i];
#define STORE(i) if (first + i < n) out[first + i] = kept[i];

kernel void copy(global const long* in, global long* out, int n) {
    int first = 16 * get_global_id(0);
    long kept[16];
    SIXTEEN(LOAD)
    barrier(CLK_LOCAL_MEM_FENCE);
    SIXTEEN(STORE)
}
