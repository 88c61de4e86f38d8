// The id is used between the regions of a branch, and again after the branch.
//> launch test 3 local 1 offset 250
//> in = int[] 2
//> out = int[3]
//> expect out = int[] -1 0 1
__attribute__((intel_reqd_sub_group_size(4))) kernel void test(global const int* in, global int* out) {
    int x = get_global_id(0) - get_global_offset(0), result = x;
    if (*in != 1) result -= work_group_reduce_min(1);
    out[x] = result;
}
