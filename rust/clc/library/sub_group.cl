// Sub-groups: runs of consecutive local linear ids, of which only the last may be short.

uint get_max_sub_group_size() { return __sub_group_size(0); }

uint get_sub_group_id() { return (uint)get_local_linear_id() / get_max_sub_group_size(); }

uint get_sub_group_local_id() { return (uint)get_local_linear_id() % get_max_sub_group_size(); }

static uint count_work_items() { return __local_size(0) * __local_size(1) * __local_size(2); }

static uint count_sub_groups(uint work_item_count) { return (work_item_count - 1) / get_max_sub_group_size() + 1; }

uint get_num_sub_groups() { return count_sub_groups(count_work_items()); }

uint get_enqueued_num_sub_groups() {
    return count_sub_groups(__enqueued_local_size(0) * __enqueued_local_size(1) * __enqueued_local_size(2));
}

uint get_sub_group_size() {
    return __min(count_work_items() - get_sub_group_id() * get_max_sub_group_size(), get_max_sub_group_size());
}

// Begins a function that every work-item of the sub-group must reach.
#define REQUIRE_CONVERGENCE __probe_sub_group_collective(__ballot(1))

void sub_group_barrier(cl_mem_fence_flags flags) {
    REQUIRE_CONVERGENCE;
    __probe_sub_group_barrier(flags);
    __sub_group_barrier();
}

void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    if (is_beyond_work_group(scope)) mem_fence(flags);
    sub_group_barrier(flags);
}

// Shuffles

#for T in number
#lift except id
T sub_group_broadcast(T x, uint id) {
    REQUIRE_CONVERGENCE;
    return __shuffle(x, id);
}

#each non_uniform_broadcast shuffle
#for T in number
#lift except id
T sub_group_$(T x, uint id) { return __shuffle(x, id); }

#for T in number
#lift except id
T intel_sub_group_shuffle(T x, uint id) { return __shuffle(x, id); }

#each sub_group intel_sub_group
#for T in number
#lift except mask
T $_shuffle_xor(T x, uint mask) { return __shuffle(x, get_sub_group_local_id() ^ mask); }

#for T in number
#lift except distance
T sub_group_shuffle_up(T x, uint distance) { return __shuffle(x, get_sub_group_local_id() - distance); }

#for T in number
#lift except distance
T sub_group_shuffle_down(T x, uint distance) { return __shuffle(x, get_sub_group_local_id() + distance); }

#for T in number
#lift except distance
T intel_sub_group_shuffle_up(T previous, T current, uint distance) {
    uint id = get_sub_group_local_id() - distance;
    return __select(id < get_max_sub_group_size(), __shuffle(current, id), __shuffle(previous, id));
}

#for T in number
#lift except distance
T intel_sub_group_shuffle_down(T current, T next, uint distance) {
    uint id = get_sub_group_local_id() + distance;
    return __select(id < get_max_sub_group_size(), __shuffle(current, id), __shuffle(next, id));
}

#for T in number
T sub_group_rotate(T x, int distance) { return __shuffle(x, get_sub_group_local_id() + distance); }

#for T in number
T sub_group_clustered_rotate(T x, int distance, uint cluster_size) {
    uint id = get_sub_group_local_id();
    return __shuffle(x, bitselect(id, id + distance, cluster_size - 1));
}

#for T in number
#lift
T sub_group_broadcast_first(T x) { return __shuffle(x, __ctz(__ballot(1))); }

// Votes and ballots

int sub_group_non_uniform_any(int predicate) { return __ballot(predicate) != 0; }

int sub_group_non_uniform_all(int predicate) { return __ballot(!predicate) == 0; }

#each any all
int sub_group_$(int predicate) {
    REQUIRE_CONVERGENCE;
    return sub_group_non_uniform_$(predicate);
}

#for T in number
int sub_group_non_uniform_all_equal(T x) { return sub_group_non_uniform_all(x == sub_group_broadcast_first(x)); }

int sub_group_elect() { return get_sub_group_local_id() == __ctz(__ballot(1)); }

// Bits from the maximum size on are dropped.
static ulong to_bits(uint4 ballot) { return as_ulong(ballot.xy) & get_low_mask(0UL, get_max_sub_group_size()); }

static uint4 to_ballot(ulong bits) { return (uint4)(as_uint2(bits), 0, 0); }

uint4 sub_group_ballot(int predicate) { return to_ballot(__ballot(predicate)); }

int sub_group_ballot_bit_extract(uint4 ballot, uint id) { return as_ulong(ballot.xy) >> id & 1; }

int sub_group_inverse_ballot(uint4 ballot) { return sub_group_ballot_bit_extract(ballot, get_sub_group_local_id()); }

uint sub_group_ballot_bit_count(uint4 ballot) { return __popcount(to_bits(ballot)); }

uint sub_group_ballot_inclusive_scan(uint4 ballot) { return __popcount(to_bits(ballot & get_sub_group_le_mask())); }

uint sub_group_ballot_exclusive_scan(uint4 ballot) { return __popcount(to_bits(ballot & get_sub_group_lt_mask())); }

uint sub_group_ballot_find_lsb(uint4 ballot) { return __ctz(to_bits(ballot)); }

uint sub_group_ballot_find_msb(uint4 ballot) { return 63 - __clz(to_bits(ballot)); }

uint4 get_sub_group_eq_mask() { return to_ballot(1UL << get_sub_group_local_id()); }

uint4 get_sub_group_lt_mask() { return to_ballot((1UL << get_sub_group_local_id()) - 1); }

uint4 get_sub_group_le_mask() { return to_ballot((2UL << get_sub_group_local_id()) - 1); }

uint4 get_sub_group_ge_mask() { return to_ballot(to_bits(~get_sub_group_lt_mask())); }

uint4 get_sub_group_gt_mask() { return to_ballot(to_bits(~get_sub_group_le_mask())); }

// Reductions and scans. Every one allows inactive work-items, and those of halves round once.

#each add mul min max
#for T in number
T sub_group_clustered_reduce_$(T x, uint cluster_size) { return __reduce_$((T_computed)x, cluster_size); }

#each and or xor
#for T in integer
T sub_group_clustered_reduce_$(T x, uint cluster_size) { return __reduce_$(x, cluster_size); }

#each and or xor
int sub_group_clustered_reduce_logical_$(int x, uint cluster_size) { return __reduce_$(x != 0, cluster_size) & 1; }

#each add mul min max
#for T in number
T sub_group_non_uniform_reduce_$(T x) { return __reduce_$((T_computed)x, get_max_sub_group_size()); }

#each and or xor
#for T in integer
T sub_group_non_uniform_reduce_$(T x) { return __reduce_$(x, get_max_sub_group_size()); }

#each scan_inclusive_add scan_inclusive_mul scan_inclusive_min scan_inclusive_max
#each scan_exclusive_add scan_exclusive_mul scan_exclusive_min scan_exclusive_max
#for T in number
T sub_group_non_uniform_$(T x) { return __$((T_computed)x); }

#each scan_inclusive_and scan_inclusive_or scan_inclusive_xor scan_exclusive_and scan_exclusive_or scan_exclusive_xor
#for T in integer
T sub_group_non_uniform_$(T x) { return __$(x); }

#each reduce scan_inclusive scan_exclusive
int sub_group_non_uniform_$_logical_and(int x) { return sub_group_non_uniform_$_and(x != 0) & 1; }

#each reduce scan_inclusive scan_exclusive
int sub_group_non_uniform_$_logical_or(int x) { return sub_group_non_uniform_$_or(x != 0); }

#each reduce scan_inclusive scan_exclusive
int sub_group_non_uniform_$_logical_xor(int x) { return sub_group_non_uniform_$_xor(x != 0); }

#each reduce_add reduce_min reduce_max scan_inclusive_add scan_inclusive_min scan_inclusive_max
#each scan_exclusive_add scan_exclusive_min scan_exclusive_max
#for T in number
T sub_group_$(T x) {
    REQUIRE_CONVERGENCE;
    return sub_group_non_uniform_$(x);
}

// Block reads and writes. Each work-item's components are a sub-group's size apart, or in consecutive rows of an image.

#define COLUMN(start) start[get_sub_group_local_id() + i * get_max_sub_group_size()]

uint intel_sub_group_block_read(const global uint* start) {
    REQUIRE_CONVERGENCE;
    return start[get_sub_group_local_id()];
}

void intel_sub_group_block_write(global uint* start, uint data) {
    REQUIRE_CONVERGENCE;
    start[get_sub_group_local_id()] = data;
}

#each 2 4 8
uint$ intel_sub_group_block_read$(const global uint* start) {
    REQUIRE_CONVERGENCE;
    uint$ data;
    for (int i = 0; i < $; i++) data[i] = COLUMN(start);
    return data;
}

#each 2 4 8
void intel_sub_group_block_write$(global uint* start, uint$ data) {
    REQUIRE_CONVERGENCE;
    for (int i = 0; i < $; i++) COLUMN(start) = data[i];
}

// The coordinate counts bytes. A word that is outside the image has the pixels at its edge.
uint intel_sub_group_block_read(read_only image2d_t image, int2 coord) {
    REQUIRE_CONVERGENCE;
    const global uchar* row = image.pixels + clamp(coord.y, 0, image.height - 1) * image.row_pitch;
    int start = coord.x + 4 * get_sub_group_local_id(), pixel_size = get_pixel_size(image);
    if (start >= 0 & start <= image.width * pixel_size - 4) return *(const global uint*)(row + start);
    uchar4 bytes;
    for (int i = 0; i < 4; i++) {
        int byte = (start + i) & (pixel_size - 1);
        bytes[i] = row[clamp(start + i - byte, 0, (image.width - 1) * pixel_size) + byte];
    }
    return as_uint(bytes);
}

void intel_sub_group_block_write(write_only image2d_t image, int2 coord, uint data) {
    REQUIRE_CONVERGENCE;
    global uchar* row = image.pixels + coord.y * image.row_pitch;
    uint start = coord.x + 4 * get_sub_group_local_id(), row_size = image.width * get_pixel_size(image);
    if ((uint)coord.y >= image.height | start >= row_size) return;
    if (row_size - start >= 4) *(global uint*)(row + start) = data;
    else for (uint i = 0; i < row_size - start; i++) row[start + i] = data >> 8 * i;
}

#each 2 4 8
uint$ intel_sub_group_block_read$(read_only image2d_t image, int2 coord) {
    uint$ data;
    for (int i = 0; i < $; i++) data[i] = intel_sub_group_block_read(image, coord + (int2)(0, i));
    return data;
}

#each 2 4 8
void intel_sub_group_block_write$(write_only image2d_t image, int2 coord, uint$ data) {
    for (int i = 0; i < $; i++) intel_sub_group_block_write(image, coord + (int2)(0, i), data[i]);
}
