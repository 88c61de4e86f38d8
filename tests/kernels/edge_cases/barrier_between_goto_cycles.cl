// The work-items go around an irreducible cycle a different number of times before the barrier.

#define CYCLE(name, count) \
    iteration = 0; \
    if (lid < 99) goto name##_middle; \
    name: iteration++; \
    name##_middle: if (iteration < (count)) goto name;

//> launch in_sequence 4 local 4
//> out = int[4]
//> expect out = int[] 13 12 11 10
kernel void in_sequence(global int* out) {
    local int values[4];
    int lid = get_local_id(0), iteration;
    CYCLE(first, lid)
    values[lid] = 10 + iteration;
    barrier(CLK_LOCAL_MEM_FENCE);
    int result = values[3 - lid];
    CYCLE(second, 1)
    out[lid] = result;
}

//> launch nested 4 local 4
//> out = int[4]
//> expect out = int[] 36 34 32 30
kernel void nested(global int* out) {
    local int values[4];
    int lid = get_local_id(0), iteration, round = 0;
again:
    round++;
    CYCLE(inner, lid)
    values[lid] = 10 * round + iteration;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[lid] += values[3 - lid];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (round < 2) goto again;
}

// The cycle without the barrier starts first, and ends inside the other.
//> launch overlapping 4 local 4
//> out = int[4]
//> expect out = int[] 8 6 4 2
kernel void overlapping(global int* out) {
    local int values[4];
    int lid = get_local_id(0), iteration = 0, round = 0;
count:
    iteration++;
again:
    if (iteration <= lid) goto count;
    values[lid] = iteration;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[lid] += values[3 - lid];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (++round < 2) goto again;
}

// The cycle with the barrier is the shorter one, and the barrier is in a callee.
int exchange(local int* values, int value) {
    values[get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = values[3 - get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

//> launch shorter 4 local 4
//> out = int[4]
//> expect out = int[] 4 3 2 1
kernel void shorter(global int* out) {
    local int values[4];
    int lid = get_local_id(0), iteration = 0, round = 0;
again:
    out[lid] = exchange(values, iteration);
count:
    if (iteration > lid && round++ == 0) goto again;
    if (round > 0) return;
    iteration += 2;
    iteration -= 2;
    iteration += 1;
    goto count;
}
