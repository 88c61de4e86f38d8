//> launch null
//>   out = null
//>   fault wrote through a null or invalid pointer
kernel void null(global int* out) { *out = 1; }

//> launch forged
//>   address = ulong[] 0x7ffd12345678abc0
//>   fault read through a null or invalid pointer
kernel void forged(global ulong* address) { *address = *(global ulong*)*address; }

//> launch misaligned_atomic
//>   bytes = char[8]
//>   fault not aligned
kernel void misaligned_atomic(global char* bytes) { atomic_inc((global int*)(bytes + 2)); }

// A pointer may leave its object and come back, and two arguments may be one buffer.
//> launch no_fault
//>   a = int[] 1 2
//>   b = same a
//>   expect a = int[] 6 1
kernel void no_fault(global int* a, global int* b) {
    global int* before = a - 1;
    before[1] = 5;
    b[0] += 1;
    a[1] = a == b;
}
