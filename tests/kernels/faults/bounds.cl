// A fault names the kernel, the line, the work-item, the index and the object. One work-item faults in each launch.

//> launch write_past_end 9
//>   out = int[8]
//>   fault kernel 'write_past_end' at line 8
//>   fault work-item (8) wrote index 8 of argument 'out', which has 8 elements
kernel void write_past_end(global int* out) {
    out[get_global_id(0)] = 1;
}

//> launch read_before_start 4x2
//>   in = float[8]
//>   out = float[8]
//>   fault work-item (0, 0) read index -1 of argument 'in'
kernel void read_before_start(global float* in, global float* out) {
    int i = get_global_id(1) * 4 + get_global_id(0);
    out[i] = in[i - 1];
}

// A built-in's access is reported at its call.
//> launch in_built_in 5
//>   bins = int[4]
//>   fault at line 25
//>   fault wrote index 4 of argument 'bins'
kernel void in_built_in(global int* bins) { atomic_inc(bins + get_global_id(0)); }

// No part of a vector that straddles the end is written.
//> launch straddle
//>   out = short[6]
//>   fault wrote index 6 of argument 'out'
//>   expect out = short[6]
kernel void straddle(global short* out) { vstore4((short4)(1), 1, out); }

//> launch private_array
//>   at = int[] 3
//>   fault read index 3 of variable 'numbers', which has 3 elements
kernel void private_array(global int* at) {
    int numbers[3] = {1, 2, 3};
    *at = numbers[*at];
}

//> launch local_argument 4 local 4
//>   scratch = local 12
//>   fault work-item (3) wrote index 3 of argument 'scratch'
kernel void local_argument(volatile local int* scratch) { scratch[get_local_id(0)] = 1; }

// An index too large for a pointer must not carry into another argument.
//> launch huge_index
//>   first = char[4]
//>   second = char[4]
//>   distance = long 1099511627776
//>   fault of argument 'first'
//>   expect second = char[4]
kernel void huge_index(global char* first, global char* second, long distance) { first[distance] = 1; }

//> launch short_buffer
//>   out = int[1]
//>   fault wrote index 0 of argument 'out', which has 4 bytes, where an element takes 8.
//> launch short_buffer
//>   out = int[2]
//>   fault wrote index 1 of argument 'out', which has 1 element.
kernel void short_buffer(global long* out) {
    out[0] = 1;
    out[1] = 2;
}

// An index that might be negative or might need all 32 bits is reported as what it is.
//> launch either_sign 4
//>   out = int[4]
//>   low = int 1
//>   fault wrote index 2147483648 of argument 'out'
kernel void either_sign(global int* out, int low) { out[get_global_id(0) == 2 ? 2147483648 : low] = 1; }

// The unsigned index wraps between two lanes.
//> launch wrapping_index 64 local 64
//>   a = long[63]
//>   fault work-item (63) wrote index 4294967295 of argument 'a'
kernel void wrapping_index(global long* a) {
    a[62 - (uint)get_global_id(0)] = 1;
}
