// Collective functions, and work-groups that are smaller at the end of a range.
//> options -cl-std=CL3.0

//> launch collectives 150 local 70
//> launch collectives 7x5x3 local 3x4x2 offset 1x2x3
kernel void collectives() {
    int id = get_local_linear_id(), size = get_local_size(0) * get_local_size(1) * get_local_size(2);
    CHECK(work_group_reduce_add(id) == size * (size - 1) / 2 && work_group_reduce_min((half)-id) == 1 - size);
    CHECK(work_group_scan_inclusive_add(0.5) == 0.5 * (id + 1) && work_group_scan_exclusive_add(1ul) == id);
    CHECK(work_group_scan_exclusive_max((float)id) == (id ? id - 1 : -INFINITY));
    CHECK(work_group_broadcast(id, get_local_size(0) - 1, get_local_size(1) - 1, get_local_size(2) - 1) == size - 1);
    CHECK(work_group_any(id == size - 1) && work_group_all(id < size) && !work_group_all(id));
}

//> launch ids 7x5x3 local 3x4x2 offset 1x2x3
//> counts = int[105]
//> expect counts = int[105] fill 1
kernel void ids(global int* counts) {
    size_t sizes[] = {7, 5, 3}, local_sizes[] = {3, 4, 2};
    for (int i = 0; i < 3; i++) {
        size_t start = get_group_id(i) * local_sizes[i];
        CHECK(get_global_size(i) == sizes[i] && get_global_offset(i) == i + 1 && get_enqueued_local_size(i) == local_sizes[i]);
        CHECK(get_num_groups(i) == (i ? 2 : 3) && get_local_size(i) == min(local_sizes[i], sizes[i] - start));
        CHECK(get_global_id(i) == i + 1 + start + get_local_id(i));
    }
    counts[get_global_linear_id()]++;
}

//> launch reverse 10 local 4
//> data = int[10] ramp 0 1
//> expect data = int[] 3 2 1 0 7 6 5 4 9 8
//> launch reverse 3 local 4
//> data = int[3] ramp 0 1
//> expect data = int[] 2 1 0
__attribute__((reqd_work_group_size(4, 1, 1))) kernel void reverse(global int* data) {
    local int copy[4];
    copy[get_local_id(0)] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = copy[get_local_size(0) - 1 - get_local_id(0)];
}
