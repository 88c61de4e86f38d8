// Vectors of 64-bit integers are divided by way of doubles. A quotient is correct if the remainder is less than the divisor.

ulong scramble(ulong x) {
    x = (x ^ x >> 31) * 0x9E3779B97F4A7C15UL;
    return (x ^ x >> 29) * 0xBF58476D1CE4E5B9UL;
}

bool divides(ulong a, ulong b, ulong quotient) { return !mul_hi(quotient, b) && quotient * b <= a && a - quotient * b < b; }

//> launch quotients 64x64
kernel void quotients() {
    int x = get_global_id(0), y = get_global_id(1);
    ulong b = scramble(x * 64 + y) >> y | 1, a = scramble(x + y * 64 + 7) >> x / 2, multiple = a / b * b;
    CHECK(divides(a, b, a / b) && a % b == a - multiple);
    CHECK(divides(multiple, b, multiple / b) && divides(multiple - 1, b, (multiple - 1) / b));
    CHECK(divides(~0UL - x, b, (~0UL - x) / b) && divides(a, 1000000007, a / 1000000007));
    long signed_a = a, signed_b = x & 1 ? -b : b, quotient = signed_a / signed_b;
    CHECK(divides(abs(signed_a), abs(signed_b), abs(quotient)) && (!quotient || (quotient < 0) == ((signed_a ^ signed_b) < 0)));
}

// A small integer over a constant is multiplied and corrected, with the bits of a division.
//> launch small_integer 65536
//>   divisors = float[] 255 65535 -3 0.1 1e-38 7e37
kernel void small_integer(global const float* divisors) {
    float x = (short)get_global_id(0), y = (uchar)get_global_id(0);
    CHECK(as_int(y / 255.0f) == as_int(y / divisors[0]) && as_int(x / 65535.0f) == as_int(x / divisors[1]));
    CHECK(as_int(x / -3.0f) == as_int(x / divisors[2]) && as_int(x / 0.1f) == as_int(x / divisors[3]));
    CHECK(as_int(x / 1e-38f) == as_int(x / divisors[4]) && as_int(y / 7e37f) == as_int(y / divisors[5]));
}
