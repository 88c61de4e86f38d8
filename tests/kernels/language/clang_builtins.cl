// The extensions of clang that kernels rely on.

constant int table[] = {[0 ... 3] = 1, [2] = 5, [5 ... 6] = 7};

kernel void ranges() {
    int calls = 0, grid[2][3] = {[0 ... 1] = {[1 ... 2] = ++calls}};
    CHECK(sizeof table == 28 && table[1] == 1 && table[2] == 5 && table[4] == 0 && table[5] == 7);
    CHECK(calls == 1 && grid[0][0] == 0 && grid[0][1] == 1 && grid[1][2] == 1);
}

//> launch overflow
//> in = int[] 2147483647 -1
kernel void overflow(global int* in) {
    int sum;
    uchar byte;
    ulong wide;
    CHECK(__builtin_add_overflow(in[0], 1, &sum) && sum == INT_MIN && !__builtin_add_overflow(in[0], in[1], &sum));
    CHECK(__builtin_sub_overflow(0u, -in[1], &wide) && wide == ULONG_MAX && !__builtin_sub_overflow(254, in[1], &byte));
    CHECK(!__builtin_mul_overflow(LONG_MIN, in[1], &wide) && wide == 1ul << 63);
    CHECK(__builtin_mul_overflow(ULONG_MAX, in[0], &wide) && __builtin_mul_overflow(16, 16, &byte) && byte == 0);
}

//> launch memory
//> data = uchar[] 1 2 3 4 5 6
//> expect data = uchar[] 1 1 2 3 9 8
kernel void memory(global uchar* data) {
    uchar bytes[2];
    __builtin_memset(bytes, 9, sizeof bytes);
    __builtin_memcpy(data + 4, bytes, 2);
    __asm__ volatile("" ::: "memory");
    __builtin_memmove(data + 1, data, 3);
    __auto_type last = data + 5;
    __builtin_nontemporal_store(__builtin_nontemporal_load(last) - 1, last);
    CHECK(__builtin_rotateleft32(0x80000001, 3) == 12 && __builtin_rotateright8(1, 1) == 128);
}

void print_value(constant char* format, int value) { printf(format, value, 0.5f); }

//> launch formats 2
//> prints odd -1 0.5
//> prints even 0
kernel void formats() { print_value(get_global_id(0) ? "odd %d %.1f\n" : "even %x\n", -get_global_id(0)); }
