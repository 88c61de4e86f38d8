// Each work-item waits for others of its work-group, which may be lanes of its own vector or may not have started.

#define LOCKED(name, acquire, release)                                                                                 \
    kernel void name(volatile global int* s) {                                                                         \
        int id = get_global_id(0);                                                                                     \
        acquire;                                                                                                       \
        s[2] += 1;                                                                                                     \
        s[3] += id;                                                                                                    \
        mem_fence(CLK_GLOBAL_MEM_FENCE);                                                                               \
        release;                                                                                                       \
    }

//> launch exchange 200 local 100
//> s = int[4]
//> expect s = int[] 0 0 200 19900
LOCKED(exchange, while (atomic_xchg(s, 1)), atomic_xchg(s, 0))

//> launch bit 200 local 100
//> s = int[4]
//> expect s = int[] 0 0 200 19900
LOCKED(bit, while (atomic_or(s, 1) & 1), atomic_and(s, 0))

//> launch maximum 200 local 100
//> s = int[4]
//> expect s = int[] 0 0 200 19900
LOCKED(maximum, while (atomic_max(s, 1)), atomic_min(s, 0))

//> launch ticket 200 local 100
//> s = int[4]
//> expect s = int[] 200 200 200 19900
LOCKED(ticket, int ticket = atomic_inc(s); while (s[1] != ticket), atomic_inc(s + 1))

//> launch in_order 200 local 100
//> s = int[4]
//> expect s = int[] 0 200 200 19900
LOCKED(in_order, while (s[1] != id), s[1] = id + 1)

int read_turn(volatile global int* s) {
    return atomic_add(s + 1, 0);
}

void wait_for_turn(volatile global int* s, int turn) {
    while (read_turn(s) != turn) {}
}

//> launch in_reverse_order 100 local 100
//> s = int[4]
//> expect s = int[] 0 100 100 4950
LOCKED(in_reverse_order, wait_for_turn(s, 99 - id), atomic_inc(s + 1))

// A barrier that the work-items build themselves, in a loop, with values live across it.
//> launch counting_barrier 70 local 70
//> counter = int[1]
//> out = int[70]
//> expect counter = int[] 210
//> expect out = int[70] ramp 3 3
kernel void counting_barrier(volatile global int* counter, global int* out) {
    int sum = 0;
    for (int round = 1; round <= 3; round++) {
        sum += get_global_id(0) + 1;
        atomic_inc(counter);
        while (*counter < 70 * round) {}
    }
    out[get_global_id(0)] = sum;
}

// The first sub-group waits for the last, and its work-items then meet at the reduction.
//> launch sub_group_flag 48 local 48
//> s = int[2]
//> expect s = int[] 1 768
kernel void sub_group_flag(volatile global int* s) {
    if (get_local_id(0) == 47) atomic_xchg(s, 1);
    while (!atomic_or(s, 0));
    atomic_add(s + 1, sub_group_reduce_add(1));
}

// In each round, one work-item of each sub-group waits for its turn, and the last sub-group goes first.
//> launch sub_group_turns 40 local 40
//> s = int[2]
//> expect s = int[] 15 2880
kernel void sub_group_turns(volatile global int* s) {
    int count = get_num_sub_groups(), sum = 0;
    for (int round = 0; round < 5; round++) {
        int turn = 0;
        if (get_sub_group_local_id() == round) {
            while ((turn = atomic_or(s, 0)) != round * count + count - 1 - get_sub_group_id());
            atomic_inc(s);
        }
        if (round % 2 == get_sub_group_local_id() % 2) sum += 2 * sub_group_non_uniform_reduce_add(2);
        CHECK(sub_group_reduce_max(turn) / count == round);
    }
    atomic_add(s + 1, sum);
}

// The work-items of one sub-group wait for one another, in reverse order, and then meet.
//> launch sub_group_lock 32 local 32
//> s = int[1]
//> expect s = int[] 96
kernel void sub_group_lock(volatile global int* s) {
    for (int round = 0; round < 3; round++) {
        int turn = (get_sub_group_id() + 2 * round) * 16 + 15 - get_sub_group_local_id();
        while (atomic_or(s, 0) != turn);
        atomic_inc(s);
        if (round != 1) CHECK(sub_group_reduce_add(1) == 16 && sub_group_reduce_min(turn) == turn / 16 * 16);
    }
}

// The condition of the wait comes from one work-item.
//> launch sub_group_poll 32 local 32
//> s = int[1]
//> expect s = int[] 2
kernel void sub_group_poll(volatile global int* s) {
    bool is_leader = get_sub_group_local_id() == 0;
    while (sub_group_broadcast(is_leader ? atomic_or(s, 0) : 9, 0) != 1 - get_sub_group_id());
    if (is_leader) atomic_inc(s);
}
