// The work-item functions, barriers and fences.

#define SELECT_DIMENSION(dimension, query, default_value) \
    __select(dimension == 0, query(0), \
        __select(dimension == 1, query(1), __select(dimension == 2, query(2), default_value)))

uint get_work_dim() { return __work_dim(0); }

size_t get_global_id(uint dimension) { return SELECT_DIMENSION(dimension, __global_id, 0); }

size_t get_local_id(uint dimension) { return SELECT_DIMENSION(dimension, __local_id, 0); }

#define GROUP_ID(dimension) (__group_id(dimension) + __first_group(dimension))

size_t get_group_id(uint dimension) { return SELECT_DIMENSION(dimension, GROUP_ID, 0); }

size_t get_global_offset(uint dimension) { return SELECT_DIMENSION(dimension, __launch_offset, 0); }

size_t get_global_size(uint dimension) { return SELECT_DIMENSION(dimension, __launch_size, 1); }

size_t get_local_size(uint dimension) { return SELECT_DIMENSION(dimension, __local_size, 1); }

size_t get_enqueued_local_size(uint dimension) { return SELECT_DIMENSION(dimension, __enqueued_local_size, 1); }

size_t get_num_groups(uint dimension) { return SELECT_DIMENSION(dimension, __launch_groups, 1); }

size_t get_global_linear_id() {
    size_t row = (__global_id(2) - __launch_offset(2)) * __launch_size(1) + __global_id(1) - __launch_offset(1);
    return row * __launch_size(0) + __global_id(0) - __launch_offset(0);
}

size_t get_local_linear_id() {
    return (__local_id(2) * __local_size(1) + __local_id(1)) * __local_size(0) + __local_id(0);
}

static bool is_beyond_work_group(memory_scope scope) {
    return scope == memory_scope_device | scope == memory_scope_all_devices;
}

void barrier(cl_mem_fence_flags flags) {
    __probe_enter_barrier(flags);
    __barrier();
    __probe_leave_barrier();
}

void work_group_barrier(cl_mem_fence_flags flags) { barrier(flags); }

void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    if (is_beyond_work_group(scope)) mem_fence(flags);
    barrier(flags);
}

// One thread runs a work-group, so local memory needs no fence.
void mem_fence(cl_mem_fence_flags flags) {
    __probe_fence(flags, memory_order_acq_rel, memory_scope_device);
    if (flags & ~CLK_LOCAL_MEM_FENCE) __fence();
}

void read_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }

void write_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }

cl_mem_fence_flags get_fence(const void* pointer) {
    return __select(__is_local(pointer), CLK_LOCAL_MEM_FENCE, CLK_GLOBAL_MEM_FENCE);
}
