// The atomic functions in the style of C11. All are sequentially consistent, whatever order and scope they are given,
// which only the checker observes.

// The values of `AtomicKind`.
#define ATOMIC_LOAD 0
#define ATOMIC_STORE 1
#define ATOMIC_EXCHANGE 2
#define ATOMIC_UPDATE 3

void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
    __probe_fence(flags, order, scope);
    __fence();
}

#for T in int uint long ulong floating
void atomic_init(volatile T* p, T value) { *p = value; }

// The forms with an order and a scope

#for T in int uint long ulong floating
T atomic_load_explicit(volatile T* p, memory_order order, memory_scope scope) {
    __probe_describe_atomic(ATOMIC_LOAD, order, scope);
    return as_T(__atomic_or((volatile T_unsigned*)p, 0));
}

#for T in int uint long ulong floating
void atomic_store_explicit(volatile T* p, T value, memory_order order, memory_scope scope) {
    __probe_describe_atomic(ATOMIC_STORE, order, scope);
    __atomic_xchg((volatile T_unsigned*)p, as_T_unsigned(value));
}

#for T in int uint long ulong floating
T atomic_exchange_explicit(volatile T* p, T value, memory_order order, memory_scope scope) {
    __probe_describe_atomic(ATOMIC_EXCHANGE, order, scope);
    return as_T(__atomic_xchg((volatile T_unsigned*)p, as_T_unsigned(value)));
}

#each strong weak
#for T in int uint long ulong floating
bool atomic_compare_exchange_$_explicit(volatile T* p, T* expected, T value,
        memory_order success, memory_order failure, memory_scope scope) {
    T_unsigned expected_bits = as_T_unsigned(*expected);
    __probe_describe_atomic(ATOMIC_UPDATE, success, scope);
    T_unsigned actual_bits = __atomic_cmpxchg((volatile T_unsigned*)p, expected_bits, as_T_unsigned(value));
    if (actual_bits != expected_bits) *expected = as_T(actual_bits);
    return actual_bits == expected_bits;
}

#each add sub and or xor min max
#for T in int uint long ulong
T atomic_fetch_$_explicit(volatile T* p, T value, memory_order order, memory_scope scope) {
    __probe_describe_atomic(ATOMIC_UPDATE, order, scope);
    return __atomic_$(p, value);
}

#define COMBINE_add(a, b) (a + b)
#define COMBINE_sub(a, b) (a - b)
#define COMBINE_min(a, b) fmin(a, b)
#define COMBINE_max(a, b) fmax(a, b)

#each add sub min max
#for T in floating
T atomic_fetch_$_explicit(volatile T* p, T value, memory_order order, memory_scope scope) {
    T_unsigned expected, actual = *(volatile T_unsigned*)p;
    do {
        expected = actual;
        __probe_describe_atomic(ATOMIC_UPDATE, order, scope);
        actual = __atomic_cmpxchg((volatile T_unsigned*)p, expected, as_T_unsigned(COMBINE_$(as_T(expected), value)));
    } while (actual != expected);
    return as_T(actual);
}

bool atomic_flag_test_and_set_explicit(volatile atomic_flag* flag, memory_order order, memory_scope scope) {
    __probe_describe_atomic(ATOMIC_EXCHANGE, order, scope);
    return __atomic_xchg(flag, 1);
}

void atomic_flag_clear_explicit(volatile atomic_flag* flag, memory_order order, memory_scope scope) {
    atomic_store_explicit(flag, 0, order, scope);
}

// The forms with defaults

#for T in int uint long ulong floating
T atomic_load_explicit(volatile T* p, memory_order order) { return atomic_load_explicit(p, order, memory_scope_device); }

#for T in int uint long ulong floating
T atomic_load(volatile T* p) { return atomic_load_explicit(p, memory_order_seq_cst); }

#for T in int uint long ulong floating
void atomic_store_explicit(volatile T* p, T value, memory_order order) {
    atomic_store_explicit(p, value, order, memory_scope_device);
}

#for T in int uint long ulong floating
void atomic_store(volatile T* p, T value) { atomic_store_explicit(p, value, memory_order_seq_cst); }

#each strong weak
#for T in int uint long ulong floating
bool atomic_compare_exchange_$_explicit(volatile T* p, T* expected, T value,
        memory_order success, memory_order failure) {
    return atomic_compare_exchange_$_explicit(p, expected, value, success, failure, memory_scope_device);
}

#each strong weak
#for T in int uint long ulong floating
bool atomic_compare_exchange_$(volatile T* p, T* expected, T value) {
    return atomic_compare_exchange_$_explicit(p, expected, value, memory_order_seq_cst, memory_order_seq_cst);
}

#each exchange fetch_add fetch_sub fetch_min fetch_max
#for T in int uint long ulong floating
T atomic_$_explicit(volatile T* p, T value, memory_order order) {
    return atomic_$_explicit(p, value, order, memory_scope_device);
}

#each exchange fetch_add fetch_sub fetch_min fetch_max
#for T in int uint long ulong floating
T atomic_$(volatile T* p, T value) { return atomic_$_explicit(p, value, memory_order_seq_cst); }

#each and or xor
#for T in int uint long ulong
T atomic_fetch_$_explicit(volatile T* p, T value, memory_order order) {
    return atomic_fetch_$_explicit(p, value, order, memory_scope_device);
}

#each and or xor
#for T in int uint long ulong
T atomic_fetch_$(volatile T* p, T value) { return atomic_fetch_$_explicit(p, value, memory_order_seq_cst); }

bool atomic_flag_test_and_set_explicit(volatile atomic_flag* flag, memory_order order) {
    return atomic_flag_test_and_set_explicit(flag, order, memory_scope_device);
}

bool atomic_flag_test_and_set(volatile atomic_flag* flag) {
    return atomic_flag_test_and_set_explicit(flag, memory_order_seq_cst);
}

void atomic_flag_clear_explicit(volatile atomic_flag* flag, memory_order order) {
    atomic_flag_clear_explicit(flag, order, memory_scope_device);
}

void atomic_flag_clear(volatile atomic_flag* flag) { atomic_flag_clear_explicit(flag, memory_order_seq_cst); }
