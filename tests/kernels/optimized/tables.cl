// Small objects that are looked up in registers, against a formula for their contents.

constant char letters[] = "abcdefghijklmnopqrstuvwxyz";

//> launch lookup 200
//>   picks = uchar[200] random 0 255 seed 1
//>   words = int[100] ramp 5 3
//>   shorts = short[33] ramp -7 2
//>   pairs = float[18] ramp 0 0.5
kernel void lookup(global const uchar* picks, constant int* words, global const short* shorts, constant float2* pairs) {
    int pick = picks[get_global_id(0)];
    CHECK(letters[pick % 26] == 'a' + pick % 26);
    CHECK(words[pick % 100] == 5 + 3 * (pick % 100));
    CHECK(shorts[pick % 33] == -7 + 2 * (pick % 33));
    CHECK(all(pairs[pick % 9] == (float2)(0, 0.5f) + pick % 9));
    CHECK(*(constant short*)((constant char*)words + pick % 20 * 4 + 1) == 0);
}

//> launch small_array 100
//>   picks = uchar[100] random 0 7 seed 2
kernel void small_array(global const uchar* picks) {
    int pick = picks[get_global_id(0)];
    short slots[7] = {0, 10, 20, 30, 40, 50, 60};
    if (pick != 3) slots[pick] += 1;
    CHECK(slots[6 - pick] == 10 * (6 - pick) && slots[pick] == 10 * pick + (pick != 3));
}

//> launch past_the_table 64
//>   picks = uchar[64] fill 1 27
//>   fault read index 27 of variable 'letters'
kernel void past_the_table(global uchar* picks) { picks[get_global_id(0)] = letters[picks[get_global_id(0)]]; }

// Only the start of the buffer can be reached, and it fits in registers.
//> launch reachable_part 256
//>   table = short[5000] ramp 0 3
//>   indices = uchar[256] random 0 256 seed 1
kernel void reachable_part(global const short* table, global const uchar* indices) {
    uchar index = indices[get_global_id(0)];
    CHECK(table[index] == 3 * index && table[index % 16 + 7] == 3 * (index % 16 + 7));
}
