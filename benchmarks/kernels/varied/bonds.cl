// The price and duration of bonds with different numbers of coupons, on an interpolated curve.
typedef struct {
    float face, coupon;
    short periods, per_year;
} Bond;

kernel void bonds(global const Bond* all, constant float* curve, global float2* results) {
    Bond bond = all[get_global_id(0)];
    float price = 0, weighted = 0;
    for (int period = 1; period <= bond.periods; period++) {
        float years = (float)period / bond.per_year;
        int knot = min((int)years, 39);
        float rate = curve[knot] + (years - knot) * (curve[knot + 1] - curve[knot]);
        float value = bond.face * (bond.coupon / bond.per_year + (period == bond.periods)) * pow(1 + rate, -years);
        price += value;
        weighted += years * value;
    }
    results[get_global_id(0)] = (float2)(price, weighted / price);
}
