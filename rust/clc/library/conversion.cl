// The helper that the compiler calls for conversions with a rounding mode.

#define TOWARDS_POSITIVE 2
#define TOWARDS_NEGATIVE 3

static bool rounds_away_from_zero(int mode, bool is_negative) {
    return mode == __select(is_negative, TOWARDS_NEGATIVE, TOWARDS_POSITIVE);
}

// Rounds to nearest, and steps to the adjacent value if that rounded in the wrong direction.
#for T in number
#for R in floating half
#lift except unused mode
static R convert_rounded(T x, R unused, int mode) {
    R nearest = (R)x;
    T round_trip = (T)nearest;
    bool is_above = round_trip > x, is_below = round_trip < x, is_negative = x < 0;
    // A value just above the largest integer saturates when it is converted back.
    if (!T_IS_FLOAT) is_above |= nearest >= 2 * (R)(T_MAX / 2 + 1), is_below |= nearest == -INFINITY;
    int is_larger = __select(is_negative, is_below, is_above), is_smaller = __select(is_negative, is_above, is_below);
    int step = __select(rounds_away_from_zero(mode, is_negative), is_smaller, -is_larger);
    return as_R((R_signed)(as_R_signed(nearest) + step));
}
