// The work-group's private arrays take 2 MiB. Each sum is N id + N (N - 1) / 2.
//> launch sum 32 local 32
//>   out = long[32]
//>   expect out = long[32] ramp 33550336 8192
#define N 8192

kernel void sum(global long* out) {
    long id = get_global_id(0), numbers[N], total = 0;
    for (int i = 0; i < N; i++) numbers[i] = id + i;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < N; i++) total += numbers[numbers[i] % N];
    out[id] = total;
}
