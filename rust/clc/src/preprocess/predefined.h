// The predefined macros, one per line.

// The language and the device
#define __OPENCL_VERSION__ 300
#define CL_VERSION_1_0 100
#define CL_VERSION_1_1 110
#define CL_VERSION_1_2 120
#define CL_VERSION_2_0 200
#define CL_VERSION_3_0 300
#define __CLOVE__ 1
#define __STDC__ 1
#define __ENDIAN_LITTLE__ 1
#define __IMAGE_SUPPORT__ 1
#define __STDC_VERSION__ 199901L
#define __DATE__ "Jan  1 1970"
#define __TIME__ "00:00:00"
#define __kernel_exec(size, type) __kernel __attribute__((work_group_size_hint(size, 1, 1), vec_type_hint(type)))
#define kernel_exec(size, type) __kernel __attribute__((work_group_size_hint(size, 1, 1), vec_type_hint(type)))
#define NULL ((void*)0)

// Integers
#define CHAR_BIT 8
#define CHAR_MAX 127
#define CHAR_MIN (-128)
#define SCHAR_MAX 127
#define SCHAR_MIN (-128)
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-2147483647 - 1)
#define UINT_MAX 0xffffffffU
#define LONG_MAX 0x7fffffffffffffffL
#define LONG_MIN (-0x7fffffffffffffffL - 1)
#define ULONG_MAX 0xffffffffffffffffUL

// Floating point
#define MAXFLOAT 0x1.fffffep127f
#define HUGE_VALF as_float(0x7f800000)
#define HUGE_VAL as_double(0x7ff0000000000000)
#define INFINITY as_float(0x7f800000)
#define NAN as_float(0x7fffffff)
#define FP_ILOGB0 (-2147483647 - 1)
#define FP_ILOGBNAN 2147483647
#define FLT_DIG 6
#define FLT_MANT_DIG 24
#define FLT_MAX_10_EXP 38
#define FLT_MAX_EXP 128
#define FLT_MIN_10_EXP (-37)
#define FLT_MIN_EXP (-125)
#define FLT_RADIX 2
#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1.0p-126f
#define FLT_EPSILON 0x1.0p-23f
#define DBL_DIG 15
#define DBL_MANT_DIG 53
#define DBL_MAX_10_EXP 308
#define DBL_MAX_EXP 1024
#define DBL_MIN_10_EXP (-307)
#define DBL_MIN_EXP (-1021)
#define DBL_RADIX 2
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1.0p-1022
#define DBL_EPSILON 0x1.0p-52
#define HALF_DIG 3
#define HALF_MANT_DIG 11
#define HALF_MAX_10_EXP 4
#define HALF_MAX_EXP 16
#define HALF_MIN_10_EXP (-4)
#define HALF_MIN_EXP (-13)
#define HALF_RADIX 2
#define HALF_MAX 0x1.ffcp15h
#define HALF_MIN 0x1.0p-14h
#define HALF_EPSILON 0x1.0p-10h
#define M_E 2.718281828459045235
#define M_E_F 2.718281828459045235f
#define M_E_H 2.718281828459045235h
#define M_LOG2E 1.442695040888963407
#define M_LOG2E_F 1.442695040888963407f
#define M_LOG2E_H 1.442695040888963407h
#define M_LOG10E 0.434294481903251828
#define M_LOG10E_F 0.434294481903251828f
#define M_LOG10E_H 0.434294481903251828h
#define M_LN2 0.693147180559945309
#define M_LN2_F 0.693147180559945309f
#define M_LN2_H 0.693147180559945309h
#define M_LN10 2.302585092994045684
#define M_LN10_F 2.302585092994045684f
#define M_LN10_H 2.302585092994045684h
#define M_PI 3.141592653589793238
#define M_PI_F 3.141592653589793238f
#define M_PI_H 3.141592653589793238h
#define M_PI_2 1.570796326794896619
#define M_PI_2_F 1.570796326794896619f
#define M_PI_2_H 1.570796326794896619h
#define M_PI_4 0.785398163397448310
#define M_PI_4_F 0.785398163397448310f
#define M_PI_4_H 0.785398163397448310h
#define M_1_PI 0.318309886183790672
#define M_1_PI_F 0.318309886183790672f
#define M_1_PI_H 0.318309886183790672h
#define M_2_PI 0.636619772367581343
#define M_2_PI_F 0.636619772367581343f
#define M_2_PI_H 0.636619772367581343h
#define M_2_SQRTPI 1.128379167095512574
#define M_2_SQRTPI_F 1.128379167095512574f
#define M_2_SQRTPI_H 1.128379167095512574h
#define M_SQRT2 1.414213562373095049
#define M_SQRT2_F 1.414213562373095049f
#define M_SQRT2_H 1.414213562373095049h
#define M_SQRT1_2 0.707106781186547524
#define M_SQRT1_2_F 0.707106781186547524f
#define M_SQRT1_2_H 0.707106781186547524h

// Fences and atomics
#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2
#define CLK_IMAGE_MEM_FENCE 4
#define memory_order_relaxed 0
#define memory_order_acquire 2
#define memory_order_release 3
#define memory_order_acq_rel 4
#define memory_order_seq_cst 5
#define memory_scope_work_item 0
#define memory_scope_work_group 1
#define memory_scope_device 2
#define memory_scope_sub_group 4
#define memory_scope_all_svm_devices 3
#define memory_scope_all_devices 3
#define ATOMIC_VAR_INIT(value) (value)
#define ATOMIC_FLAG_INIT 0

// Samplers
#define CLK_NORMALIZED_COORDS_FALSE 0
#define CLK_NORMALIZED_COORDS_TRUE 1
#define CLK_ADDRESS_NONE 0
#define CLK_ADDRESS_CLAMP_TO_EDGE 2
#define CLK_ADDRESS_CLAMP 4
#define CLK_ADDRESS_REPEAT 6
#define CLK_ADDRESS_MIRRORED_REPEAT 8
#define CLK_FILTER_NEAREST 0x10
#define CLK_FILTER_LINEAR 0x20

// Channel orders and types
#define CLK_R 0x10b0
#define CLK_A 0x10b1
#define CLK_RG 0x10b2
#define CLK_RA 0x10b3
#define CLK_RGB 0x10b4
#define CLK_RGBA 0x10b5
#define CLK_BGRA 0x10b6
#define CLK_ARGB 0x10b7
#define CLK_INTENSITY 0x10b8
#define CLK_LUMINANCE 0x10b9
#define CLK_Rx 0x10ba
#define CLK_RGx 0x10bb
#define CLK_RGBx 0x10bc
#define CLK_DEPTH 0x10bd
#define CLK_DEPTH_STENCIL 0x10be
#define CLK_sRGB 0x10bf
#define CLK_sRGBx 0x10c0
#define CLK_sRGBA 0x10c1
#define CLK_sBGRA 0x10c2
#define CLK_ABGR 0x10c3
#define CLK_SNORM_INT8 0x10d0
#define CLK_SNORM_INT16 0x10d1
#define CLK_UNORM_INT8 0x10d2
#define CLK_UNORM_INT16 0x10d3
#define CLK_UNORM_SHORT_565 0x10d4
#define CLK_UNORM_SHORT_555 0x10d5
#define CLK_UNORM_INT_101010 0x10d6
#define CLK_SIGNED_INT8 0x10d7
#define CLK_SIGNED_INT16 0x10d8
#define CLK_SIGNED_INT32 0x10d9
#define CLK_UNSIGNED_INT8 0x10da
#define CLK_UNSIGNED_INT16 0x10db
#define CLK_UNSIGNED_INT32 0x10dc
#define CLK_HALF_FLOAT 0x10dd
#define CLK_FLOAT 0x10de
#define CLK_UNORM_INT24 0x10df
#define CLK_UNORM_INT_101010_2 0x10e0

// GNU C built-ins
#define __builtin_expect(value, expected) ((long)(value))
#define __builtin_assume(condition) ((void)0)
#define __builtin_unreachable() ((void)0)
#define __builtin_prefetch(...) ((void)0)
#define __builtin_offsetof(type, member) ((unsigned long)&((type*)0)->member)
#define __builtin_inff() INFINITY
#define __builtin_inf() HUGE_VAL
#define __builtin_huge_valf() INFINITY
#define __builtin_huge_val() HUGE_VAL
#define __builtin_nanf(text) NAN
#define __builtin_nan(text) ((double)NAN)
#define __extension__
#define __builtin_clz(x) ((int)clz((unsigned)(x)))
#define __builtin_clzl(x) ((int)clz((unsigned long)(x)))
#define __builtin_clzll(x) ((int)clz((unsigned long)(x)))
#define __builtin_ctz(x) ((int)ctz((unsigned)(x)))
#define __builtin_ctzl(x) ((int)ctz((unsigned long)(x)))
#define __builtin_ctzll(x) ((int)ctz((unsigned long)(x)))
#define __builtin_popcount(x) ((int)popcount((unsigned)(x)))
#define __builtin_popcountl(x) ((int)popcount((unsigned long)(x)))
#define __builtin_popcountll(x) ((int)popcount((unsigned long)(x)))
#define __builtin_bswap32(x) as_uint(as_uchar4((unsigned)(x)).wzyx)
#define __builtin_bswap64(x) as_ulong(as_uchar8((unsigned long)(x)).s76543210)
#define __builtin_rotateleft8(x, count) rotate((uchar)(x), (uchar)(count))
#define __builtin_rotateright8(x, count) rotate((uchar)(x), (uchar)-(count))
#define __builtin_bitreverse8(x) bit_reverse((uchar)(x))
#define __builtin_rotateleft16(x, count) rotate((ushort)(x), (ushort)(count))
#define __builtin_rotateright16(x, count) rotate((ushort)(x), (ushort)-(count))
#define __builtin_bitreverse16(x) bit_reverse((ushort)(x))
#define __builtin_rotateleft32(x, count) rotate((uint)(x), (uint)(count))
#define __builtin_rotateright32(x, count) rotate((uint)(x), (uint)-(count))
#define __builtin_bitreverse32(x) bit_reverse((uint)(x))
#define __builtin_rotateleft64(x, count) rotate((ulong)(x), (ulong)(count))
#define __builtin_rotateright64(x, count) rotate((ulong)(x), (ulong)-(count))
#define __builtin_bitreverse64(x) bit_reverse((ulong)(x))
#define __builtin_bswap16(x) rotate((ushort)(x), (ushort)8)
#define __builtin_nontemporal_load(pointer) (*(pointer))
#define __builtin_nontemporal_store(value, pointer) ((void)(*(pointer) = (value)))
#define __builtin_constant_p(value) 0
#define __builtin_astype(value, type) as_##type(value)
#define __builtin_convertvector(value, type) convert_##type(value)

// The target, under the names that clang and GCC use. Those that name a compiler, an instruction set or an
// operating system are left undefined, because programs take them as permission to use built-ins that Clove lacks.
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __ORDER_PDP_ENDIAN__ 3412
#define __BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__
#define __LITTLE_ENDIAN__ 1
#define _LP64 1
#define __LP64__ 1
#define __BIGGEST_ALIGNMENT__ 128
#define __STDC_HOSTED__ 0
#define __OPTIMIZE__ 1
#define __FINITE_MATH_ONLY__ 0
#define __NO_MATH_ERRNO__ 1
#define __VERSION__ "Clove"
#define __TIMESTAMP__ "Thu Jan  1 00:00:00 1970"
#define __CHAR_BIT__ 8
#define __SIZEOF_SHORT__ 2
#define __SIZEOF_INT__ 4
#define __SIZEOF_LONG__ 8
#define __SIZEOF_LONG_LONG__ 8
#define __SIZEOF_FLOAT__ 4
#define __SIZEOF_DOUBLE__ 8
#define __SIZEOF_POINTER__ 8
#define __SIZEOF_SIZE_T__ 8
#define __SIZEOF_PTRDIFF_T__ 8
#define __SIZEOF_WCHAR_T__ 4
#define __BOOL_WIDTH__ 8
#define __SHRT_WIDTH__ 16
#define __INT_WIDTH__ 32
#define __LONG_WIDTH__ 64
#define __LLONG_WIDTH__ 64
#define __POINTER_WIDTH__ 64
#define __WCHAR_WIDTH__ 32
#define __SCHAR_MAX__ 127
#define __SHRT_MAX__ 32767
#define __INT_MAX__ 2147483647
#define __LONG_MAX__ 0x7fffffffffffffffL
#define __LONG_LONG_MAX__ 0x7fffffffffffffffLL
#define __WCHAR_MAX__ 2147483647
#define __WCHAR_TYPE__ int
#define __CHAR16_TYPE__ unsigned short
#define __CHAR32_TYPE__ unsigned int

// The target's floating-point types
#define __FLT_RADIX__ 2
#define __FLT_EVAL_METHOD__ 0
#define __DECIMAL_DIG__ 17
#define __FLT_DIG__ 6
#define __FLT_MANT_DIG__ 24
#define __FLT_MAX_10_EXP__ 38
#define __FLT_MAX_EXP__ 128
#define __FLT_MIN_10_EXP__ (-37)
#define __FLT_MIN_EXP__ (-125)
#define __FLT_MAX__ 0x1.fffffep127f
#define __FLT_MIN__ 0x1.0p-126f
#define __FLT_EPSILON__ 0x1.0p-23f
#define __FLT_DECIMAL_DIG__ 9
#define __FLT_DENORM_MIN__ 0x1.0p-149f
#define __FLT_HAS_DENORM__ 1
#define __FLT_HAS_INFINITY__ 1
#define __FLT_HAS_QUIET_NAN__ 1
#define __DBL_DIG__ 15
#define __DBL_MANT_DIG__ 53
#define __DBL_MAX_10_EXP__ 308
#define __DBL_MAX_EXP__ 1024
#define __DBL_MIN_10_EXP__ (-307)
#define __DBL_MIN_EXP__ (-1021)
#define __DBL_MAX__ 0x1.fffffffffffffp1023
#define __DBL_MIN__ 0x1.0p-1022
#define __DBL_EPSILON__ 0x1.0p-52
#define __DBL_DECIMAL_DIG__ 17
#define __DBL_DENORM_MIN__ 0x1.0p-1074
#define __DBL_HAS_DENORM__ 1
#define __DBL_HAS_INFINITY__ 1
#define __DBL_HAS_QUIET_NAN__ 1
