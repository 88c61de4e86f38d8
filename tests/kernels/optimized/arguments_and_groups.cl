// Lanes span work-groups of one work-item, whose ids must still be right.
//> launch unit_groups 5x2 local 1x1 offset 3x7
//> out = int[10]
//> expect out = int[] 35 36 37 38 39 135 136 137 138 139
kernel void unit_groups(global int* out) {
    int index = get_group_id(1) * get_num_groups(0) + get_group_id(0);
    out[index] = 100 * get_group_id(1) + get_local_id(0) + get_local_id(1);
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[index] += get_global_id(0) + 32 * get_local_size(0);
}

typedef struct {
    int low, high, count;
} Query;

//> launch struct_fields 3
//> values = int[12] ramp 0 1
//> counts = int[3]
//> query = int 2 8 4
//> expect counts = int[] 2 4 1
kernel void struct_fields(global const int* values, global int* counts, Query query) {
    int count = 0;
    for (int index = 0; index < query.count; index++) {
        int value = values[get_global_id(0) * query.count + index];
        count += value >= query.low && value <= query.high;
    }
    counts[get_global_id(0)] = count;
}
