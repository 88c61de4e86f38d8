// Constants can be made of parts of other constants, and names and characters of more than ASCII.

constant int table[] = {3, 4, [0] = 5};
constant struct { float scale; int2 size; } settings = {0.5f, {6, 7}};
constant union { int whole; char parts[4]; } mixed = {.parts = {1, 2}};
constant float derived = table[0] * settings.scale + settings.size.y;
constant char* constant greeting = "%d apples\n";

//> launch parts
//>   prints 4 apples
kernel void parts() {
    int row[table[1]];
    CHECK(derived == 9.5f && sizeof row == 16 && mixed.whole == 0x201 && mixed.parts[3] == 0);
    CHECK(((constant char*)table)[4] == 4 && as_int(((constant float*)table)[1]) == 4);
    printf(greeting, table[1]);
}

kernel void non_ascii_characters() {
    int größe = 1, caf\u00e9 = 2, L = 3;
    CHECK(größe + caf\u00e9 + L == 6);
    CHECK(L'a' == 97 && L'é' == 0xe9 && L'\xff' == 255 && '\xff' == -1 && L'\u4e16' == 0x4e16);
}
