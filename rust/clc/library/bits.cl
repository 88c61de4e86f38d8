// Bit fields, and dot products of bytes.

#for T in integer
static T get_low_mask(T unused, uint count) {
    return __select(count >= T_BITS, (T_unsigned)-1, ((T_unsigned)1 << count) - 1);
}

#for T in integer
#lift except offset count
T bitfield_insert(T base, T insert, uint offset, uint count) {
    return bitselect(base, (T)(insert << offset), (T)(get_low_mask(base, count) << offset));
}

#for T in integer
#lift except offset count
T_unsigned bitfield_extract_unsigned(T base, uint offset, uint count) {
    return (T_unsigned)base >> offset & get_low_mask(base, count);
}

#for T in integer
#lift except offset count
T_signed bitfield_extract_signed(T base, uint offset, uint count) {
    return __select(count == 0, (T_signed)0, (T_signed)(base << (T_BITS - offset - count)) >> (T_BITS - count));
}

#for T in integer
#lift
T bit_reverse(T x) { return __bit_reverse(x); }

// Processors multiply unsigned by signed bytes. Flipping a byte's top bit moves it between the two by 128.
#define TOP_BITS 0x80808080

int dot_4x8packed_us_int(uint a, uint b) { return __dot_bytes(a, b); }

int dot_4x8packed_su_int(uint a, uint b) { return __dot_bytes(b, a); }

int dot_4x8packed_ss_int(uint a, uint b) { return __dot_bytes(a ^ TOP_BITS, b) - __dot_bytes(TOP_BITS, b); }

uint dot_4x8packed_uu_uint(uint a, uint b) { return __dot_bytes(a, b ^ TOP_BITS) - __dot_bytes(a, TOP_BITS); }

#each us su ss
int dot_acc_sat_4x8packed_$_int(uint a, uint b, int sum) { return __add_sat(dot_4x8packed_$_int(a, b), sum); }

uint dot_acc_sat_4x8packed_uu_uint(uint a, uint b, uint sum) { return __add_sat(dot_4x8packed_uu_uint(a, b), sum); }

int dot(uchar4 a, char4 b) { return dot_4x8packed_us_int(as_uint(a), as_uint(b)); }

int dot(char4 a, uchar4 b) { return dot_4x8packed_su_int(as_uint(a), as_uint(b)); }

int dot(char4 a, char4 b) { return dot_4x8packed_ss_int(as_uint(a), as_uint(b)); }

uint dot(uchar4 a, uchar4 b) { return dot_4x8packed_uu_uint(as_uint(a), as_uint(b)); }

int dot_acc_sat(uchar4 a, char4 b, int sum) { return __add_sat(dot(a, b), sum); }

#for T in uchar4 char4
int dot_acc_sat(char4 a, T b, int sum) { return __add_sat(dot(a, b), sum); }

uint dot_acc_sat(uchar4 a, uchar4 b, uint sum) { return __add_sat(dot(a, b), sum); }
