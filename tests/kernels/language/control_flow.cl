// Loops, switch and goto. A trace gains a digit for each statement that is executed.

#define PASS(digit) trace = trace * 10 + digit

kernel void loops() {
    long trace = 0;
    for (int i = 0; i < 9; i++) {
        if (i == 1) continue;
        if (i == 4) break;
        PASS(i + 1);
    }
    int n = 0;
    do { if (++n < 2) continue; PASS(5); } while (n < 3);
    do PASS(6); while (0);
    while (n--) PASS(7);
    for (;;) { PASS(8); break; }
    CHECK(trace == 134556777 * 10L + 8);
}

int cases(long x) {
    int trace = 0;
    switch (x) {
        int unset;
    case 1: PASS(1);
    case 2: case 3: PASS(2); break;
    case 4: if (x) PASS(3);
    default: unset = 4; PASS(unset);
    case 0x100000001: { PASS(5); break; }
    case -3 ... -1: return 6;
    case 7:
    }
    return trace;
}

int duff(int count) {
    int trace = 0, rounds = (count + 2) / 3;
    switch (count % 3) {
    case 0: do { PASS(3);
    case 2: PASS(2);
    case 1: PASS(1); } while (--rounds > 0);
    }
    return trace;
}

int shared_case(int x) {
    int trace = 0;
    if (x == 9) goto inside;
    switch (x) {
    case 0: PASS(1); goto tail;
    case 1: PASS(2); inside: PASS(3); break;
    default: PASS(4); tail: PASS(5);
    }
    return trace;
}

kernel void switches() {
    CHECK(cases(1) == 12 && cases(3) == 2 && cases(4) == 345 && cases(5) == 45 && cases(0x100000001) == 5);
    CHECK(cases(-2) == 6 && cases(-4) == 45 && cases(7) == 0);
    CHECK(duff(1) == 1 && duff(3) == 321 && duff(5) == 21321);
    CHECK(shared_case(0) == 15 && shared_case(1) == 23 && shared_case(2) == 45 && shared_case(9) == 3);
    int trace = 0;
    for (int i = 0; i < 3; i++) {
        switch (i) case 1: continue;
        switch (i) { case 0: switch (i + 1) { case 1: PASS(1); break; } PASS(2); }
        PASS(3);
    }
    CHECK(trace == 1233);
}

int into_branch(int x) {
    int trace = 0;
    if (x == 1) goto second;
    if (x == 2) goto third;
    if (trace++ == 0) { PASS(2); } else if (trace++) { PASS(9); second: PASS(3); } else third: PASS(4);
    return trace;
}

kernel void gotos() {
    int trace = 0, n = 0;
again:
    for (int i = 0;; i++)
        while (true) {
            PASS(1);
            if (++n < 2) goto again;
            goto out;
        }
    PASS(9);
out:
    goto middle;
    for (n = 0; n < 4; n++) {
        PASS(2);
    middle:
        PASS(3);
    }
    goto test;
top:
    PASS(4);
test:
    if (n-- > 2) goto top;
    CHECK(trace == 1132344 && into_branch(0) == 12 && into_branch(1) == 3 && into_branch(2) == 4);
}
