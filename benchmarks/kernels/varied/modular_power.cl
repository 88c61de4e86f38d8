// Fermat's test on 32-bit numbers, with 64-bit products.
kernel void modular_power(global const uint* numbers, global uchar* passes) {
    ulong n = numbers[get_global_id(0)] | 1, base = 2, result = 1;
    for (ulong exponent = n - 1; exponent; exponent >>= 1) {
        if (exponent & 1) result = result * base % n;
        base = base * base % n;
    }
    passes[get_global_id(0)] = result == 1;
}
