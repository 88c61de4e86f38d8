// The built-ins for half. Most compute in float and round once, which is within every bound for half.

#each acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi degrees erf erfc exp exp10 exp2
#each expm1 floor lgamma log log10 log1p log2 logb radians rint round rsqrt sign sin sinh sinpi sqrt tan tanh tanpi
#each tgamma trunc
#lift
half $(half x) { return $((float)x); }

#each atan2 atan2pi fdim fmod hypot maxmag minmag pow powr remainder
#lift
half $(half x, half y) { return $((float)x, (float)y); }

#each fmax fmin max min
#lift
#lift except y
half $(half x, half y) { return $((float)x, (float)y); }

#each pown rootn
#lift
half $(half x, int n) { return $((float)x, n); }

#lift
half fabs(half x) { return as_half((ushort)(as_ushort(x) & 0x7fff)); }

#lift
half copysign(half x, half y) { return bitselect(x, y, -0.0h); }

// A sum that is rounded to a float could become a tie between two halves, but not one that is rounded to a double.
#lift
half fma(half a, half b, half c) { return __mad((double)a, b, c); }

#lift
half mad(half a, half b, half c) { return __mad((float)a, b, c); }

#lift
#lift except n
half ldexp(half x, int n) { return times_power_of_two((float)x, clamp(n, -64, 64)); }

#each frexp lgamma_r
#lift
half $(half x, int* second_result) { return $((float)x, second_result); }

#lift
half remquo(half x, half y, int* quotient) { return remquo((float)x, (float)y, quotient); }

#each modf sincos
#lift
half $(half x, half* second_result) {
    float second;
    half first = $((float)x, &second);
    *second_result = second;
    return first;
}

#lift
half fract(half x, half* integer_part) {
    float integer;
    half fraction = min_keeping_nan(fract((float)x, &integer), 0x1.ffcp-1f);
    *integer_part = integer;
    return fraction;
}

#lift
int ilogb(half x) { return ilogb((float)x); }

#lift
half nan(ushort code) { return as_half((ushort)(code | 0x7e00)); }

#lift
half nextafter(half x, half y) {
    ushort adjacent = as_ushort(x) + __select((x < y) == (x > 0), 1, -1);
    half next = __select(x == 0, copysign(0x1p-24h, y), as_half(adjacent));
    return __select(isunordered(x, y), x + y, __select(x == y, y, next));
}

#lift
#lift except low high
half clamp(half x, half low, half high) { return clamp((float)x, (float)low, (float)high); }

#lift
#lift except weight
half mix(half x, half y, half weight) { return mix((float)x, (float)y, (float)weight); }

#lift
#lift except edge
half step(half edge, half x) { return step((float)edge, (float)x); }

#lift
#lift except low high
half smoothstep(half low, half high, half x) { return smoothstep((float)low, (float)high, (float)x); }

#each isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isordered isunordered
#lift mask
int $(half x, half y) { return $((float)x, (float)y); }

#each isfinite isinf isnan signbit
#lift mask
int $(half x) { return $((float)x); }

#lift mask
int isnormal(half x) { return (fabs(x) >= HALF_MIN) & isfinite(x); }

#each distance dot
#for N in 1 2 3 4
half $(halfN a, halfN b) { return $(convert_floatN(a), convert_floatN(b)); }

#for N in 3 4
halfN cross(halfN a, halfN b) { return convert_halfN(cross(convert_floatN(a), convert_floatN(b))); }

#for N in 1 2 3 4
half length(halfN v) { return fast_length(convert_floatN(v)); }

#for N in 1 2 3 4
halfN normalize(halfN v) { return convert_halfN(normalize(convert_floatN(v))); }

#for I in image1d_t
#for T in int float
#for N in 1
half4 read_imageh(read_only I image, sampler_t sampler, TN coord) {
    return convert_half4(read_imagef(image, sampler, coord));
}

#for I in image1d_t image1d_buffer_t
half4 read_imageh(read_only I image, int coord) { return convert_half4(read_imagef(image, coord)); }

#for I in image1d_t image1d_buffer_t
void write_imageh(write_only I image, int coord, half4 color) { write_imagef(image, coord, convert_float4(color)); }

#for I in image2d_t image1d_array_t
#for T in int float
#for N in 2
half4 read_imageh(read_only I image, sampler_t sampler, TN coord) {
    return convert_half4(read_imagef(image, sampler, coord));
}

#for I in image2d_t image1d_array_t
half4 read_imageh(read_only I image, int2 coord) { return convert_half4(read_imagef(image, coord)); }

#for I in image2d_t image1d_array_t
void write_imageh(write_only I image, int2 coord, half4 color) { write_imagef(image, coord, convert_float4(color)); }

#for I in image3d_t image2d_array_t
#for T in int float
#for N in 4
half4 read_imageh(read_only I image, sampler_t sampler, TN coord) {
    return convert_half4(read_imagef(image, sampler, coord));
}

#for I in image3d_t image2d_array_t
half4 read_imageh(read_only I image, int4 coord) { return convert_half4(read_imagef(image, coord)); }

#for I in image3d_t image2d_array_t
void write_imageh(write_only I image, int4 coord, half4 color) { write_imagef(image, coord, convert_float4(color)); }
