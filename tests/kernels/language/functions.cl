// Declarations, scopes, overloads and the GNU extensions.

#define OVERLOADED __attribute__((overloadable))
#define LARGER(a, b) ({ __typeof__(a) x = (a); typeof(b) y = (b); x > y ? x : y; })

typedef unsigned int uint;
typedef int T;
int later(int), never_called(void);
static __inline__ __attribute__((always_inline)) int twice(int x) { return 2 * x; }
inline int (parenthesized)(int x) { return x; }
_Static_assert(sizeof(T) == 4, "an int has four bytes");

OVERLOADED int kind(int x) { return 1; }
OVERLOADED int kind(double x) { return 2; }
OVERLOADED int kind(float4 x) { return 3; }
OVERLOADED int kind(constant char* x) { return 4; }
OVERLOADED int kind(char* x) { return 5; }
OVERLOADED int dot(int a, int b) { return a * b; }

// These replace the built-in for the program, but not for the library.
float fabs(float x) { return 7; }
#define sqrt broken

kernel void overloads() {
    char letter = 'a';
    CHECK(kind(letter) == 1 && kind(1.0f) == 2 && kind((float4)1) == 3 && kind("") == 4 && kind(&letter) == 5);
    CHECK(dot(2, 3) == 6 && dot((float2)1, (float2)2) == 4 && fabs(-1) == 7 && length((float2)(3, -4)) == 5);
    CHECK(clamp(0.5f, 0, 1) == 0.5f && max(0, 0.5f) == 0.5f && min(1L << 40, 5) == 5 && sizeof pow(2.0f, 2) == 4);
    CHECK(fmax((float2)(1, 3), 2).x == 2 && pow((float2)(2, 3), 2.0f).y == 9 && (min)(1, 2) == 1);
}

kernel void scopes() {
    T length = 1, step = 2;
    {
        int T = 3, length = T * step;
        struct S { int a; } inner = {length};
        CHECK(inner.a == 6);
    }
    struct S { char b; };
    for (T length = 5; length < 6; length++) step += length;
    CHECK(length == 1 && step == 7 && sizeof(struct S) == 1 && later(twice(parenthesized(1))) == 3);
}

int later(int x) { return x + 1; }

kernel void extensions() {
    int n = 1;
    CHECK(LARGER(n++, 0.5f) == 1 && n == 2 && (n++ ?: 9) == 2 && (n - 3 ?: 9) == 9 && __builtin_expect(n, 0) == 3);
    __attribute__((opencl_unroll_hint(2))) while (n < 9) n += ({ if (n == 5) break; 1; });
#pragma unroll 4
    for (int i = 0; i < 2; i++) _Pragma("unroll") for (int j = 0; j < 2; j++) n++;
    int digraphs<:2:> = <% 1, 2 %>;
    CHECK(n == 9 && digraphs??(1??) == 2 && __func__[0] == 'e' && __builtin_clz(1) == 31);
    CHECK(__builtin_sqrtf(n) == 3 && __builtin_bswap32(n) == 9 << 24 && __builtin_astype(0.0f, int) == 0);
}

kernel void inner(global int* out, int value) { *out = value; }

//> launch outer
//>   out = int[1]
//>   expect out = int[] 5
kernel void outer(global int* out) { inner(out, 5); }

// A program may have its own versions of optional built-ins, written for devices without them.
uint bit_reverse(uint x) { return x + 1; }
static float sub_group_reduce_add(float x, local float* scratch) { return x + 2; }
int work_group_any(int x) { return x + 3; }
int to_global(int x) { return x + 4; }
constant int get_sub_group_id = 5;

kernel void own_optional_builtins() {
    int generic = 6;
    CHECK(bit_reverse(0) == 1 && sub_group_reduce_add(0, 0) == 2 && work_group_any(0) == 3 && to_global(0) == 4);
    CHECK(get_sub_group_id + generic == 11);
}
