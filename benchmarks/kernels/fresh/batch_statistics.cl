// The mean of each channel, by a group that strides over it and then sums in halves.
kernel void batch_statistics(global const float4* in, global float* means, local float* partial, int length) {
    size_t lid = get_local_id(0), size = get_local_size(0);
    float4 sum = 0;
    for (size_t i = lid; i < length; i += size) sum += in[get_group_id(0) * length + i];
    partial[lid] = dot(sum, (float4)1);
    for (size_t half_size = size / 2; half_size > 0; half_size /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < half_size) partial[lid] += partial[lid + half_size];
    }
    if (lid == 0) means[get_group_id(0)] = partial[0] / (4 * length);
}
