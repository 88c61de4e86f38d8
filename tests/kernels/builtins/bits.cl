// Bit fields, and dot products of bytes.

//> launch fields
//> in = uint[] 0x12345678 0 32
kernel void fields(global uint* in) {
    uint x = in[0], none = in[1], all_bits = in[2];
    CHECK(bitfield_insert(x, 0xabcu, 4, 8) == 0x12345bc8 && bitfield_insert(x, 1u, all_bits, none) == x);
    CHECK(bitfield_extract_unsigned(x, 8, 12) == 0x456 && bitfield_extract_unsigned(x, none, all_bits) == x);
    CHECK(bitfield_extract_signed(x, 3, 4) == -1 && bitfield_extract_signed(x, 5, none) == 0);
    CHECK(all(bitfield_extract_signed(as_uchar4(x), 4, 3) == (char4)(-1, -3, 3, 1)));
    CHECK(bit_reverse(x) == 0x1e6a2c48 && bit_reverse((uchar)x) == 0x1e && bit_reverse((long)x) == 0x1e6a2c48l << 32);
}

#define SUM(a, b) (a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w)

//> launch products 200
//> in = uint[201] random 0 4294967296 seed 1
kernel void products(global uint* in) {
    uint a = in[get_global_id(0)], b = in[get_global_id(0) + 1];
    uchar4 unsigned_a = as_uchar4(a), unsigned_b = as_uchar4(b);
    char4 signed_a = as_char4(a), signed_b = as_char4(b);
    CHECK(dot(unsigned_a, unsigned_b) == SUM(unsigned_a, unsigned_b) && dot(signed_a, signed_b) == SUM(signed_a, signed_b));
    CHECK(dot(unsigned_a, signed_b) == SUM(unsigned_a, signed_b) && dot_4x8packed_su_int(a, b) == SUM(signed_a, unsigned_b));
    CHECK(dot_acc_sat(signed_a, signed_b, INT_MAX) == INT_MAX + min(SUM(signed_a, signed_b), 0));
    CHECK(dot_acc_sat_4x8packed_uu_uint(a | 1, b | 1, UINT_MAX) == UINT_MAX);
}
