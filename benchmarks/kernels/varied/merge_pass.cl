// One pass of a merge sort: each item merges two sorted runs.
kernel void merge_pass(global const float* in, global float* out, int run) {
    int start = get_global_id(0) * 2 * run, left = start, right = start + run;
    for (int k = start; k < start + 2 * run; k++) {
        if (left < start + run && (right >= start + 2 * run || in[left] <= in[right])) out[k] = in[left++];
        else out[k] = in[right++];
    }
}
