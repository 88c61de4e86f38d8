// The macros that describe the target agree with the types.

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ || !__LITTLE_ENDIAN__ || !__LP64__
#error the target is 64-bit and little-endian
#endif
#if defined __clang__ || defined __GNUC__ || defined __x86_64__ || defined __SIZEOF_INT128__ || defined __ATOMIC_RELAXED
#error a macro advertises a feature that is missing
#endif
#if defined __INT128_TYPE__ || defined __INT08_MAX__ || defined __UINT8_FMTd__ || defined __FLT16_MAX__
#error a macro describes a type that does not exist
#endif

#define PASTE(a, b) a##b
#define WITH_SUFFIX(digits, suffix) PASTE(digits, suffix)
#define CHECK_INTEGER(name, T, max) \
    CHECK(_Generic((__##name##_TYPE__)0, T: 1, default: 0) && __##name##_MAX__ == max); \
    CHECK(_Generic(__##name##_MAX__, typeof(+(T)0): 1, default: 0))

kernel void sizes() {
    CHECK(as_uchar4(0x04030201).x == 1);
    CHECK(__SIZEOF_SHORT__ == sizeof(short) && __SIZEOF_INT__ == sizeof(int) && __SIZEOF_LONG__ == sizeof(long));
    CHECK(__SIZEOF_LONG_LONG__ == sizeof(long long) && __LONG_LONG_MAX__ == LONG_MAX);
    CHECK(__SIZEOF_SIZE_T__ == sizeof(size_t) && __SIZE_WIDTH__ == 64 && __POINTER_WIDTH__ == 8 * sizeof(void*));
    CHECK(__SIZEOF_DOUBLE__ == sizeof(double) && __BIGGEST_ALIGNMENT__ == _Alignof(long16));
}

kernel void integer_types() {
    CHECK_INTEGER(INT8, char, 127);
    CHECK_INTEGER(UINT_FAST8, uchar, 255);
    CHECK_INTEGER(INT_LEAST16, short, 32767);
    CHECK_INTEGER(UINT32, uint, UINT_MAX);
    CHECK_INTEGER(INT64, long, LONG_MAX);
    CHECK_INTEGER(PTRDIFF, ptrdiff_t, LONG_MAX);
    CHECK_INTEGER(SIZE, size_t, ULONG_MAX);
    CHECK(sizeof WITH_SUFFIX(1, __UINT64_C_SUFFIX__) == 8 && sizeof WITH_SUFFIX(1, __INT8_C_SUFFIX__) == 4);
}

kernel void floating_point_types() {
    CHECK(__FLT_DENORM_MIN__ == nextafter(0.0f, 1.0f) && __DBL_DENORM_MIN__ == nextafter(0.0, 1.0));
    CHECK(__DBL_EPSILON__ == nextafter(1.0, 2.0) - 1 && __FLT_MANT_DIG__ == 24 && __FLT_EVAL_METHOD__ == 0);
}

//> launch formats
//>   prints -1 ffffffffffffffff
kernel void formats() { printf("%" __INT8_FMTd__ " %" __SIZE_FMTx__ "\n", 255, __SIZE_MAX__); }
