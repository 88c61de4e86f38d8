// The collective functions of work-groups, which combine the results of sub-groups through local memory.
// Their barriers have no flags, since they order none of the program's own accesses.

// One for each sub-group of the largest work-group at the smallest size, and one for the total.
#define PREFIX_COUNT (4096 / 4 + 1)
#define FOLD_add(a, b) (a + b)
#define FOLD_min(a, b) __min(a, b)
#define FOLD_max(a, b) __max(a, b)

// Returns the combination of the sub-groups before this one, or of all.
#each add min max
#for T in int uint long ulong floating
static T combine_sub_groups_$(T x, bool includes_all) {
    local T prefixes[PREFIX_COUNT];
    T total = __reduce_$(x, get_max_sub_group_size()), prefix = __scan_exclusive_$(x);
    if (get_sub_group_local_id() == 0) prefixes[get_sub_group_id() + 1] = total;
    barrier(0);
    if (get_local_linear_id() == 0) {
        prefixes[0] = prefix;
        for (uint i = 1; i <= get_num_sub_groups(); i++) prefixes[i] = prefix = FOLD_$(prefix, prefixes[i]);
    }
    barrier(0);
    T result = prefixes[__select(includes_all, get_num_sub_groups(), get_sub_group_id())];
    barrier(0);
    return result;
}

#each add min max
#for T in int uint long ulong floating half
T work_group_reduce_$(T x) { return combine_sub_groups_$((T_computed)x, true); }

#each add min max
#for T in int uint long ulong floating half
T work_group_scan_inclusive_$(T x) {
    return FOLD_$(combine_sub_groups_$((T_computed)x, false), __scan_inclusive_$((T_computed)x));
}

#each add min max
#for T in int uint long ulong floating half
T work_group_scan_exclusive_$(T x) {
    return FOLD_$(combine_sub_groups_$((T_computed)x, false), __scan_exclusive_$((T_computed)x));
}

int work_group_any(int predicate) { return work_group_reduce_max(predicate != 0); }

int work_group_all(int predicate) { return work_group_reduce_min(predicate != 0); }

#for T in int uint long ulong floating half
T work_group_broadcast(T x, size_t id_x, size_t id_y, size_t id_z) {
    local T shared;
    if (__local_id(0) == id_x & __local_id(1) == id_y & __local_id(2) == id_z) shared = x;
    barrier(0);
    T result = shared;
    barrier(0);
    return result;
}

#for T in int uint long ulong floating half
T work_group_broadcast(T x, size_t id_x, size_t id_y) { return work_group_broadcast(x, id_x, id_y, 0); }

#for T in int uint long ulong floating half
T work_group_broadcast(T x, size_t id_x) { return work_group_broadcast(x, id_x, 0, 0); }
