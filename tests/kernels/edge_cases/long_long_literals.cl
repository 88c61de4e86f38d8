kernel void literals() {
    CHECK(sizeof(1LL) == 8 && 1LL << 40 == 1099511627776 && -1LL < 0);
    CHECK(sizeof(1ULL) == 8 && 0xffffffffffffffffULL == ULONG_MAX && -1ULL > 0);
}
