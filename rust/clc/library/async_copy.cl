// Work-group copies. Each work-item copies its elements immediately, so waiting for a copy is a barrier.

#for T in number
#for N in widths
static event_t copy_work_item_elements(TN* to, size_t to_stride, const TN* from, size_t from_stride,
        size_t count, event_t event) {
    size_t first = (__local_id(2) * __local_size(1) + __local_id(1)) * __local_size(0) + __local_id(0);
    for (size_t i = first; i < count; i += __local_size(0) * __local_size(1) * __local_size(2)) {
        // Three components are copied as four.
        if (N == 3) vstore4(vload4(i * from_stride, (const T*)from), i * to_stride, (T*)to);
        else to[i * to_stride] = from[i * from_stride];
    }
    return event;
}

#for T in number
#for N in widths
event_t async_work_group_copy(local TN* to, const global TN* from, size_t count, event_t event) {
    return copy_work_item_elements(to, 1, from, 1, count, event);
}

#for T in number
#for N in widths
event_t async_work_group_copy(global TN* to, const local TN* from, size_t count, event_t event) {
    return copy_work_item_elements(to, 1, from, 1, count, event);
}

#for T in number
#for N in widths
event_t async_work_group_strided_copy(local TN* to, const global TN* from, size_t count, size_t stride, event_t event) {
    return copy_work_item_elements(to, 1, from, stride, count, event);
}

#for T in number
#for N in widths
event_t async_work_group_strided_copy(global TN* to, const local TN* from, size_t count, size_t stride, event_t event) {
    return copy_work_item_elements(to, stride, from, 1, count, event);
}

void wait_group_events(int count, event_t* events) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }

// A hint, which the hardware prefetcher makes unnecessary.
void prefetch(const global void* start, size_t count) {}
