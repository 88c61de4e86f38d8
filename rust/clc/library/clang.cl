// The built-ins of clang that are not macros in predefined.h.

void __builtin_memset(void* start, int byte, size_t size) {
    for (size_t i = 0; i < size; i++) ((uchar*)start)[i] = byte;
}

void __builtin_memcpy(void* to, const void* from, size_t size) {
    for (size_t i = 0; i < size; i++) ((uchar*)to)[i] = ((const uchar*)from)[i];
}

void __builtin_memmove(void* to, const void* from, size_t size) {
    for (size_t i = 0; i < size; i++) {
        size_t index = __select(to < from, i, size - 1 - i);
        ((uchar*)to)[index] = ((const uchar*)from)[index];
    }
}

// Stores the 128-bit integer with these halves, and returns whether that changes its value.
#for T in integer
static bool store_overflowing(T* result, ulong low, ulong high) {
    T narrow = low;
    *result = narrow;
    return ((ulong)narrow != low) | (high != (ulong)-(narrow < 0));
}

#for A in long ulong
#for B in long ulong
#for T in integer
bool __builtin_add_overflow(A a, B b, T* result) {
    ulong low = (ulong)a + b;
    return store_overflowing(result, low, (low < (ulong)a) - (a < 0) - (b < 0));
}

#for A in long ulong
#for B in long ulong
#for T in integer
bool __builtin_sub_overflow(A a, B b, T* result) {
    return store_overflowing(result, (ulong)a - b, (b < 0) - (a < 0) - ((ulong)a < (ulong)b));
}

#for A in long ulong
#for B in long ulong
#for T in integer
bool __builtin_mul_overflow(A a, B b, T* result) {
    ulong high = __mul_hi((ulong)a, b) - __select(a < 0, (ulong)b, 0) - __select(b < 0, (ulong)a, 0);
    return store_overflowing(result, (ulong)a * b, high);
}
