// Structs, unions and arrays: layout, copies and initializers.

#define OFFSET __builtin_offsetof

typedef struct { int x, y; } Point;
typedef struct Node { char tag; float3 at; struct Node* next; short weights[3]; } Node;
struct __attribute__((packed)) Packed { char c; long l; };
struct Aligned { char c; int i __attribute__((aligned(32))); };
typedef union { uint word; uchar bytes[4]; float number; } Bits;
struct Nested { int first; union { struct { short low, high; }; int both; }; Point points[2]; };
typedef struct { int values[300]; char last; } Large;
#pragma pack(push, 2)
struct Tight { char c; long l; };
#pragma pack(pop)
struct Loose { char c; long l; int rest[]; };

kernel void layout() {
    CHECK(OFFSET(Node, at) == 16 && OFFSET(Node, weights[1]) == 42 && sizeof(Node) == 48 && sizeof(struct Packed) == 9);
    CHECK(sizeof(struct Aligned) == 64 && sizeof(Bits) == 4 && OFFSET(struct Nested, high) == 6);
    CHECK(sizeof(struct Tight) == 10 && sizeof(struct Loose) == 16 && sizeof(int[2][3]) == 24);
}

Point swapped(Point p) {
    int x = p.x;
    p.x = p.y;
    p.y = x;
    return p;
}

int read_after_write(Point copy, Point* original) {
    original->x = 100;
    return copy.x;
}

Large doubled(Large large) {
    for (int i = 0; i < 300; i++) large.values[i] *= 2;
    return large;
}

kernel void copies() {
    Point a = {1, 2}, b = swapped(a), c;
    CHECK(a.x == 1 && b.x == 2 && swapped(swapped(a)).y == 2 && (a.x ? b : a).y == 1 && (c = b).x == 2);
    a = (Point){a.y, a.x};
    CHECK(a.x == 2 && a.y == 1 && read_after_write(a, &a) == 2 && a.x == 100);
    Large large = {{[299] = 21}, 7}, twice = doubled(large);
    CHECK(twice.values[299] == 42 && twice.values[0] == 0 && twice.last == 7 && doubled(twice).values[299] == 84);
    Bits bits = {.number = 1.0f}, other = bits;
    CHECK(other.word == 0x3f800000 && other.bytes[3] == 0x3f);
}

constant Point table[] = {[2] = {5, 6}, 7, 8, [0].y = 1};
constant char greeting[] = "h\x69" "!";
constant char* constant names[] = {"zero", "one", greeting + 1};
constant int* constant inside = &table[2].y;
constant Point origin = (Point){3, 4};

kernel void initializers() {
    CHECK(sizeof table == 32 && table[0].x == 0 && table[0].y == 1 && table[3].x == 7 && *inside == 6);
    CHECK(sizeof greeting == 4 && names[1][2] == 'e' && *names[2] == 'i' && origin.y == 4 && "é"[0] == '\xc3');
    for (int round = 0; round < 2; round++) {
        int grid[2][3] = {1, round, 3, {4}}, scalar = {9}, none[2] = {};
        CHECK(grid[0][1] == round && grid[1][0] == 4 && grid[1][2] == 0 && scalar == 9 && none[1] == 0);
        grid[1][2] = none[1] = 5;
    }
    Point p = {.y = 2};
    struct Nested nested = {.high = 1, p, {.x = 3}, .first = 9};
    CHECK(nested.both == 0x10000 && nested.points[0].y == 2 && nested.points[1].x == 3 && nested.first == 9);
    struct { char name[4]; int n; } named[] = {"abcd", 1, {{"e"}, 2}};
    CHECK(named[0].name[3] == 'd' && named[0].n == 1 && named[1].name[1] == 0 && named[1].n == 2);
    int* literal = (int[]){1, 2, 3};
    CHECK(++literal[2] == 4 && sizeof (int[]){1, 2} == 8);
}

#define EIGHT 1, 2, 3, 4, 5, 6, 7, 8

kernel void large_initializers() {
    const int size = 100;
    long changing[2 * size] = {EIGHT, EIGHT, EIGHT, EIGHT, EIGHT};
    const short fixed[] = {EIGHT};
    changing[39] += fixed[changing[2]];
    CHECK(changing[39] == 12 && changing[199] == 0);
}

//> launch by_value 2
//>   kept = int 1 2
//>   changed = int 10 20
//>   out = int[4]
//>   expect out = int[] 11 2 12 2
kernel void by_value(Point kept, Point changed, global Point* out) {
    size_t i = get_global_id(0);
    changed.x += (&kept.x)[i];
    out[i] = (Point){changed.x, swapped(kept).x};
}
