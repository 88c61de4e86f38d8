//> launch combine 21 local 7
//>   narrow = int[] 0 0 0 0 0 0 -1 0 0 0
//>   wide = long[] 0 0 0
//>   expect narrow = int[] 210 -210 21 -21 -10 10 -2097152 2097151 20 -1
//>   expect wide = long[] 901943132160 -85899345920 21
kernel void combine(global int* narrow, global long* wide) {
    int id = get_global_id(0);
    atomic_add(narrow, id);
    atomic_sub(narrow + 1, id);
    atomic_inc(narrow + 2);
    atomic_dec(narrow + 3);
    atomic_min(narrow + 4, id - 10);
    atomic_max(narrow + 5, id - 10);
    atomic_and(narrow + 6, ~(1 << id));
    atomic_or(narrow + 7, 1 << id);
    atomic_xor(narrow + 8, id);
    atomic_max((global uint*)narrow + 9, id - 10);
    atom_add(wide, (long)id << 32);
    atom_min(wide + 1, -((long)id << 32));
    atom_inc((global ulong*)wide + 2);
}

kernel void old_values() {
    local int number;
    local float real;
    local ulong wide;
    number = real = wide = 1;
    CHECK(atomic_xchg(&number, 2) == 1 && atomic_cmpxchg(&number, 1, 3) == 2 && number == 2);
    CHECK(atomic_cmpxchg(&number, 2, 3) == 2 && atomic_dec(&number) == 3 && number == 2);
    CHECK(atomic_xchg(&real, 0.5f) == 1 && real == 0.5f);
    CHECK(atom_cmpxchg(&wide, 1, ULONG_MAX) == 1 && atom_xchg(&wide, 0) == ULONG_MAX);
}
