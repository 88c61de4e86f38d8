// Each result is compared with a loop over the work-items that take part.

#define FOR_LANES(condition, start, update) \
    ({ typeof(start) total = start; for (uint k = 0; k < size; k++) if (condition) total = update; total; })

int get_value(uint lane) { return (lane * 37 + get_sub_group_id() * 11) % 23 - 9; }

void check_operations(uint max_size) {
    uint lane = get_sub_group_local_id(), size = get_sub_group_size(), id = get_local_linear_id();
    int x = get_value(lane);
    CHECK(get_max_sub_group_size() == max_size && lane == id % max_size && get_sub_group_id() == id / max_size);
    CHECK(sub_group_reduce_add(1) == size && sub_group_reduce_add((half)x) == FOR_LANES(1, 0, total + get_value(k)));
    CHECK(sub_group_scan_inclusive_max((double)x) == FOR_LANES(k <= lane, -99, max(total, get_value(k))));
    CHECK(sub_group_scan_exclusive_min((char)x) == FOR_LANES(k < lane, CHAR_MAX, min(total, get_value(k))));
    CHECK(sub_group_broadcast(x, size - 1) == get_value(size - 1));
    CHECK(sub_group_shuffle(x * 0x100000001l, lane * 5 % size) == get_value(lane * 5 % size) * 0x100000001l);
    float neighbor = sub_group_shuffle_xor((float)x, 1), previous = sub_group_shuffle_up((short)x, 2);
    CHECK(((lane ^ 1) >= size || neighbor == get_value(lane ^ 1)) && (lane < 2 || previous == get_value(lane - 2)));
    CHECK(sub_group_clustered_reduce_xor(x, 4) == FOR_LANES(k / 4 == lane / 4, 0, total ^ get_value(k)));
    if (size == max_size) {
        CHECK(sub_group_rotate(x, -1) == get_value((lane - 1) % size));
        CHECK(intel_sub_group_shuffle_down(x, -x, 3) == (lane + 3 < size ? get_value(lane + 3) : -get_value(lane + 3 - size)));
    }
    // Only the work-items in the loop are active.
    for (int limit = -5; limit < x; limit += 7) {
        ulong active = FOR_LANES(get_value(k) > limit, 0ul, total | 1ul << k);
        CHECK(as_ulong(sub_group_ballot(1).xy) == active && sub_group_elect() == (lane == ctz(active)));
        CHECK(sub_group_non_uniform_scan_exclusive_add(1) == popcount(active & (1ul << lane) - 1));
        CHECK(sub_group_broadcast_first(lane) == ctz(active) && sub_group_non_uniform_all(x > limit));
    }
    CHECK(sub_group_all(x < 14) && sub_group_any(lane == size - 1) && sub_group_reduce_max(lane) == size - 1);
}

//> launch default_size 80 local 40
//> launch default_size 6x10 local 3x10
kernel void default_size() { check_operations(16); }

//> launch size_4 14x2 local 7x1
__attribute__((intel_reqd_sub_group_size(4))) kernel void size_4() { check_operations(4); }

//> launch size_64 64x2 local 64x2
__attribute__((intel_reqd_sub_group_size(64))) kernel void size_64() { check_operations(64); }

//> launch exchange 32 local 32
kernel void exchange() {
    local uint ids[32];
    uint id = get_local_id(0);
    ids[id] = id;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    CHECK(ids[id ^ 9] == (id ^ 9));
}

//> launch blocks 4 local 4
//> data = uint[8] ramp 0 1
//> in = image 16x2 R UNSIGNED_INT8 uchar[32] ramp 0 1
//> out = image 3x1 RGBA UNSIGNED_INT8 uchar[12]
//> expect data = uint[] 4 5 6 7 0 1 2 3
//> expect out = uchar[12] ramp 20 1
__attribute__((intel_reqd_sub_group_size(4)))
kernel void blocks(global uint* data, read_only image2d_t in, write_only image2d_t out) {
    intel_sub_group_block_write2(data, intel_sub_group_block_read2(data).yx);
    intel_sub_group_block_write(out, (int2)0, intel_sub_group_block_read2(in, (int2)(4, 0)).y);
}

// The sub-groups span rows, and the fault still names the work-item by its own ids.
//> launch overrun 4x6 local 2x3 offset 10x0
//> out = int[23]
//> fault work-item (13, 5) wrote index 23
kernel void overrun(global int* out) { out[get_global_linear_id()] = sub_group_reduce_add(1); }
