// Keeps the values above a threshold, reserving room for a whole group at once.
kernel void compact(global const float* in, global float* kept, global uint* counts, global uint* end, float threshold) {
    local uint count, first;
    if (get_local_id(0) == 0) count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    float value = in[get_global_id(0)];
    uint place = value > threshold ? atomic_inc(&count) : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        first = atomic_add(end, count);
        counts[get_group_id(0)] = count;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (value > threshold) kept[(first + place) % get_global_size(0)] = value;
}
