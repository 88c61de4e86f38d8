// Literals, promotions and operators on integers. Each is checked on constants and on variables.

#define IS(type, value) _Generic((value), type: 1, default: 0)

kernel void literals() {
    CHECK(IS(int, 2147483647) && IS(long, 2147483648) && IS(uint, 0x80000000) && IS(ulong, 0x8000000000000000));
    CHECK(IS(uint, 1u) && IS(long, 1l) && IS(ulong, 1LLU) && IS(int, 'a') && IS(ulong, sizeof 1));
    CHECK(017 == 15 && 0b101 == 5 && 0 == 0x0 && 0x1E + 1 == 31);
    CHECK('\n' == 10 && '\0' == 0 && '\x41' == 65 && '\377' == -1 && '\'' == 39 && '\\' == 92 && 'ab' == 0x6162);
    CHECK(IS(uint, (unsigned)1) && IS(ushort, (short unsigned int)1) && IS(char, (signed char)1));
}

kernel void promotions() {
    uchar byte = 200;
    char negative = -56;
    uint one = 1;
    long wide = -1;
    CHECK(byte + byte == 400 && ~byte == -201 && -byte == -200 && byte != negative && (uchar)negative == byte);
    CHECK(IS(int, +byte) && IS(int, byte << wide) && IS(uint, one + negative) && IS(long, one + wide));
    CHECK(-1 > one && wide < one && (ulong)negative == 0xffffffffffffffc8 && (long)(one - 2) == 0xffffffff);
    byte += 100;
    CHECK(byte == 44);
    negative /= 2u;
    CHECK(negative == -28);
    byte *= 1.5f;
    CHECK(byte == 66);
}

kernel void operators() {
    int a = -7, b = 2, count = 33;
    CHECK(a / b == -3 && a % b == -1 && -7 / 2 == -3 && -7 % 2 == -1 && (uint)a / b == 0x7ffffffc);
    CHECK(a >> 1 == -4 && (uint)a >> 28 == 15 && 1 << count == 2 && 1L << count == 0x200000000 && 1 << 33 == 2);
    CHECK((a & 0xf) == 9 && (a | b) == -5 && (a ^ -1) == 6 && !a == 0 && !!a == 1);
    CHECK(1 + 2 * 3 - 4 / 2 == 5 && (1 | 2 ^ 3 & 4) == 3 && (a < b) == (b > a) && a <= a && b >= a);
    CHECK(a++ == -7 && ++a == -5 && a-- == -5 && --a == -7);
    CHECK((a = b = 5, a + b) == 10);
}

kernel void booleans() {
    bool flag = 256, other = 0.5f, flags[2] = {false, true};
    CHECK(flag == 1 && other && sizeof(bool) == 1 && flags[1] + flag == 2 && (float)flag == 1.0f);
    flag++;
    CHECK(flag == 1);
    flag -= 1;
    CHECK(!flag && (bool)&flag);
}

int bump(int* counter) { return ++*counter; }

kernel void order_of_evaluation() {
    int n = 0, values[3] = {10, 20, 30};
    CHECK(!(0 && bump(&n)) && (1 || bump(&n)) && !(n && bump(&n)) && (n ? bump(&n) : 7) == 7 && n == 0);
    values[bump(&n)] += 5;
    values[bump(&n)]++;
    CHECK(n == 2 && values[1] == 25 && values[2] == 31);
    n += bump(&n);
    CHECK(n == 6 && sizeof(bump(&n)) == 4 && n == 6);
}

enum color { RED, GREEN = 5, BLUE, };
typedef enum { DOWN = -1, UP = DOWN + 2 } Direction;
enum __attribute__((packed)) small { TINY = 200 };

kernel void enumerations() {
    enum color color = BLUE;
    Direction direction = DOWN;
    CHECK(RED == 0 && color == 6 && direction < 0 && UP == 1 && sizeof color == 4 && sizeof(enum small) == 1);
}
