// Written by scripts/polynomials.py. A unit is a relative error of 2^-24 in a float, or 2^-53 in a double.

#define LN2 BY_TYPE(0x1.62e43p-1f, 0x1.62e42fefa39efp-1)
#define LN2_LOW BY_TYPE(-0x1.05c61p-29f, 0x1.abc9e3b39803fp-56)
#define LOG2_10 BY_TYPE(0x1.a934fp+1f, 0x1.a934f0979a371p+1)
#define POWER_LINEAR BY_TYPE(0x1.715476p+1f, 0x1.71547652b82fep+1)
#define POWER_LINEAR_LOW BY_TYPE(0x1.4ae0cp-25f, 0x1.777d0ffda0d24p-55)
#define POWER_CUBIC BY_TYPE(0x1.ec709ep-1f, 0x1.ec709dc3a03fdp-1)
#define POWER_CUBIC_LOW BY_TYPE(-0x1.e2fe02p-28f, 0x1.d27f05548af0cp-55)
#define PI BY_TYPE(0x1.921fb6p+1f, 0x1.921fb54442d18p+1)
#define PI_LOW BY_TYPE(-0x1.777a5cp-24f, 0x1.1a62633145c07p-53)
#define LOG10_2 BY_TYPE(0x1.344134p-2f, 0x1.34413509f79fep-2)
#define LOG10_2_LOW BY_TYPE(0x1.09f79ep-26f, 0x1.e623e2566b02dp-55)
#define HALF_PI BY_TYPE(0x1.921fb4p+0f, 0x1.921fb54442d18p+0)
#define HALF_PI_LOW BY_TYPE(0x1.4442dp-24f, 0x1.1a62633145c06p-54)
#define HALF_PI_LOWER BY_TYPE(0x1.846988p-48f, 0x1.c1cd129024e08p-107)

// exp(x) = 1 + x P(x), within 1.6 units
static float exp_polynomial(float x) {
    float sum = 0x1.0fa836p-7f;
    sum = __mad(sum, x, 0x1.573a86p-5f);
    sum = __mad(sum, x, 0x1.555a6cp-3f);
    sum = __mad(sum, x, 0x1.fffdc4p-2f);
    return __mad(sum, x, 0x1.fffff6p-1f);
}

// exp2(x) = 1 + x P(x), within 1.8 units
static float exp2_polynomial(float x) {
    float sum = 0x1.5bba18p-10f;
    sum = __mad(sum, x, 0x1.3ceab6p-7f);
    sum = __mad(sum, x, 0x1.c6b754p-5f);
    sum = __mad(sum, x, 0x1.ebf9bcp-3f);
    return __mad(sum, x, 0x1.62e42ap-1f);
}

// exp10(x) = 1 + x P(x), within 0.19 units
static float exp10_polynomial(float x) {
    float sum = 0x1.a68beap-3f;
    sum = __mad(sum, x, 0x1.158476p-1f);
    sum = __mad(sum, x, 0x1.2bd9d6p+0f);
    sum = __mad(sum, x, 0x1.046f68p+1f);
    sum = __mad(sum, x, 0x1.53524ap+1f);
    return __mad(sum, x, 0x1.26bb1cp+1f);
}

// expm1(x) = x + x^2 P(x), within 0.29 units
static float expm1_polynomial(float x) {
    float sum = 0x1.6bec1cp-10f;
    sum = __mad(sum, x, 0x1.122784p-7f);
    sum = __mad(sum, x, 0x1.555674p-5f);
    sum = __mad(sum, x, 0x1.5554bp-3f);
    return __mad(sum, x, 0x1.fffffep-2f);
}

// log1p(x) = x + x^2 P(x), within 0.59 units
static float log1p_polynomial(float x) {
    float sum = 0x1.65c7bep-4f;
    sum = __mad(sum, x, -0x1.25049cp-3f);
    sum = __mad(sum, x, 0x1.318514p-3f);
    sum = __mad(sum, x, -0x1.535d2ep-3f);
    sum = __mad(sum, x, 0x1.98d2c2p-3f);
    sum = __mad(sum, x, -0x1.00049ap-2f);
    sum = __mad(sum, x, 0x1.5556f4p-2f);
    return __mad(sum, x, -0x1.fffffap-2f);
}

// 2 atanh(x) / ln 2 = 2 x / ln 2 + x^3 P(x^2), within 0.017 units
static float power_polynomial(float x) {
    float sum = 0x1.b94a0cp-2f;
    sum = __mad(sum, x, 0x1.274c5cp-1f);
    return __mad(sum, x, 0x1.ec70d2p-1f);
}

// sin(x) = x + x^3 P(x^2), within 0.16 units
static float sin_polynomial(float x) {
    float sum = -0x1.98fd4ap-13f;
    sum = __mad(sum, x, 0x1.11066ap-7f);
    return __mad(sum, x, -0x1.555544p-3f);
}

// cos(x) = 1 + x^2 P(x^2), within 0.86 units
static float cos_polynomial(float x) {
    float sum = -0x1.63fbc2p-10f;
    sum = __mad(sum, x, 0x1.553c92p-5f);
    return __mad(sum, x, -0x1.ffffa8p-2f);
}

// asin(x) = x + x^3 P(x^2), within 0.099 units
static float asin_polynomial(float x) {
    float sum = 0x1.596cc8p-5f;
    sum = __mad(sum, x, 0x1.8c28a2p-6f);
    sum = __mad(sum, x, 0x1.747e42p-5f);
    sum = __mad(sum, x, 0x1.3301e4p-4f);
    return __mad(sum, x, 0x1.5555c8p-3f);
}

// atan(x) = x + x^3 P(x^2), within 0.3 units
static float atan_polynomial(float x) {
    float sum = 0x1.7ed446p-9f;
    sum = __mad(sum, x, -0x1.0c2d16p-6f);
    sum = __mad(sum, x, 0x1.61fea6p-5f);
    sum = __mad(sum, x, -0x1.35570ap-4f);
    sum = __mad(sum, x, 0x1.b4e15p-4f);
    sum = __mad(sum, x, -0x1.230aep-3f);
    sum = __mad(sum, x, 0x1.9978f4p-3f);
    return __mad(sum, x, -0x1.5554dcp-2f);
}

// erf(x) = -expm1(x P(x)), within 4.3 units
static float erf_polynomial(float x) {
    float sum = 0x1.b495f4p-14f;
    sum = __mad(sum, x, -0x1.1b6848p-11f);
    sum = __mad(sum, x, -0x1.197018p-10f);
    sum = __mad(sum, x, 0x1.4511fap-6f);
    sum = __mad(sum, x, -0x1.a5b3f2p-4f);
    sum = __mad(sum, x, -0x1.45f0d6p-1f);
    return __mad(sum, x, -0x1.20dd78p+0f);
}

// erfc(x) = exp(-x^2) P((x - 3) / (x + 3)) / (x + 3), within 2.5 units
static float erfc_polynomial(float x) {
    float sum = 0x1.805a88p-9f;
    sum = __mad(sum, x, -0x1.aad2e8p-10f);
    sum = __mad(sum, x, -0x1.b7be5cp-6f);
    sum = __mad(sum, x, 0x1.ea09cep-4f);
    sum = __mad(sum, x, -0x1.3de9c2p-2f);
    sum = __mad(sum, x, 0x1.2e311cp-1f);
    sum = __mad(sum, x, -0x1.c44c4cp-1f);
    return __mad(sum, x, 0x1.12f22p+0f);
}

// exp(x) = 1 + x P(x), within 0.11 units
static double exp_polynomial(double x) {
    double sum = 0x1.ad59780f8714cp-26;
    sum = __mad(sum, x, 0x1.28afaff4a934cp-22);
    sum = __mad(sum, x, 0x1.71df48f11e934p-19);
    sum = __mad(sum, x, 0x1.a019974209f54p-16);
    sum = __mad(sum, x, 0x1.a01a0111a6d7dp-13);
    sum = __mad(sum, x, 0x1.6c16c185642bbp-10);
    sum = __mad(sum, x, 0x1.111111112f8efp-7);
    sum = __mad(sum, x, 0x1.555555555016ap-5);
    sum = __mad(sum, x, 0x1.55555555554b3p-3);
    sum = __mad(sum, x, 0x1.000000000000bp-1);
    return __mad(sum, x, 0x1p+0);
}

// exp2(x) = 1 + x P(x), within 0.25 units
static double exp2_polynomial(double x) {
    double sum = 0x1.e79bb2993798dp-32;
    sum = __mad(sum, x, 0x1.e61b70de0378fp-28);
    sum = __mad(sum, x, 0x1.b5267d0e02e99p-24);
    sum = __mad(sum, x, 0x1.62bfc78b2aeap-20);
    sum = __mad(sum, x, 0x1.ffcbfba955268p-17);
    sum = __mad(sum, x, 0x1.4309130edf83ap-13);
    sum = __mad(sum, x, 0x1.5d87fe78cd7acp-10);
    sum = __mad(sum, x, 0x1.3b2ab6fba00fbp-7);
    sum = __mad(sum, x, 0x1.c6b08d7049fe7p-5);
    sum = __mad(sum, x, 0x1.ebfbdff82c5a4p-3);
    return __mad(sum, x, 0x1.62e42fefa39efp-1);
}

// exp10(x) = 1 + x P(x), within 0.41 units
static double exp10_polynomial(double x) {
    double sum = 0x1.f99594ddad879p-13;
    sum = __mad(sum, x, 0x1.2f747f92e2a21p-10);
    sum = __mad(sum, x, 0x1.4898b4c67cd86p-8);
    sum = __mad(sum, x, 0x1.41165e4b86663p-6);
    sum = __mad(sum, x, 0x1.16e4df63b95eep-4);
    sum = __mad(sum, x, 0x1.a7ed70a1f2889p-3);
    sum = __mad(sum, x, 0x1.1429ffd1f3addp-1);
    sum = __mad(sum, x, 0x1.2bd7609fd4f0dp+0);
    sum = __mad(sum, x, 0x1.0470591de2c29p+1);
    sum = __mad(sum, x, 0x1.53524c73cea77p+1);
    return __mad(sum, x, 0x1.26bb1bbb55516p+1);
}

// expm1(x) = x + x^2 P(x), within 0.31 units
static double expm1_polynomial(double x) {
    double sum = 0x1.ae6bcf5eb23bp-26;
    sum = __mad(sum, x, 0x1.28a1e918c0565p-22);
    sum = __mad(sum, x, 0x1.71de87f80156fp-19);
    sum = __mad(sum, x, 0x1.a019a766a9698p-16);
    sum = __mad(sum, x, 0x1.a01a017517396p-13);
    sum = __mad(sum, x, 0x1.6c16c17ede4fcp-10);
    sum = __mad(sum, x, 0x1.1111111118fafp-7);
    sum = __mad(sum, x, 0x1.55555555522aep-5);
    sum = __mad(sum, x, 0x1.5555555555539p-3);
    return __mad(sum, x, 0x1.0000000000005p-1);
}

// 2 atanh(x) = 2 x + x^3 P(x^2), within 0.013 units
static double log1p_polynomial(double x) {
    double sum = 0x1.2f02d8f3b5ce6p-3;
    sum = __mad(sum, x, 0x1.39a1fcc5e9277p-3);
    sum = __mad(sum, x, 0x1.74663c495a18bp-3);
    sum = __mad(sum, x, 0x1.c71c5216747bdp-3);
    sum = __mad(sum, x, 0x1.24924941e0a2cp-2);
    sum = __mad(sum, x, 0x1.999999997fee9p-2);
    return __mad(sum, x, 0x1.5555555555592p-1);
}

// 2 atanh(x) / ln 2 = 2 (x + x^3 / 3) / ln 2 + x^5 P(x^2), within 0.0002 units
static double power_polynomial(double x) {
    double sum = 0x1.85e37b112d43ep-3;
    sum = __mad(sum, x, 0x1.87b15e0e542dep-3);
    sum = __mad(sum, x, 0x1.c69f855565eeep-3);
    sum = __mad(sum, x, 0x1.0c9a63e9a62b4p-2);
    sum = __mad(sum, x, 0x1.484b142161679p-2);
    sum = __mad(sum, x, 0x1.a61762a759d47p-2);
    return __mad(sum, x, 0x1.2776c50ef9d23p-1);
}

// sin(x) = x + x^3 P(x^2), within 0.059 units
static double sin_polynomial(double x) {
    double sum = 0x1.5d6ad36170f74p-33;
    sum = __mad(sum, x, -0x1.ae5ddc260187ap-26);
    sum = __mad(sum, x, 0x1.71de34c844458p-19);
    sum = __mad(sum, x, -0x1.a01a019b48aebp-13);
    sum = __mad(sum, x, 0x1.111111110f242p-7);
    return __mad(sum, x, -0x1.5555555555545p-3);
}

// cos(x) = 1 + x^2 P(x^2), within 0.063 units
static double cos_polynomial(double x) {
    double sum = -0x1.8f4a2fd86cb1ap-37;
    sum = __mad(sum, x, 0x1.1ee9149d358f5p-29);
    sum = __mad(sum, x, -0x1.27e4f69edf52ep-22);
    sum = __mad(sum, x, 0x1.a01a019a51e3dp-16);
    sum = __mad(sum, x, -0x1.6c16c16c130dcp-10);
    sum = __mad(sum, x, 0x1.5555555555531p-5);
    return __mad(sum, x, -0x1p-1);
}

// asin(x) = x + x^3 P(x^2), within 0.15 units
static double asin_polynomial(double x) {
    double sum = 0x1.056cc93fc2f67p-5;
    sum = __mad(sum, x, -0x1.09d1348cc468ap-6);
    sum = __mad(sum, x, 0x1.3ff359a570f9ap-6);
    sum = __mad(sum, x, 0x1.abd16639dea4cp-8);
    sum = __mad(sum, x, 0x1.8ec2bc27a9998p-7);
    sum = __mad(sum, x, 0x1.c6fdcc45cebeep-7);
    sum = __mad(sum, x, 0x1.1c6be1105eb63p-6);
    sum = __mad(sum, x, 0x1.6e89f44b29384p-6);
    sum = __mad(sum, x, 0x1.f1c72c38747a7p-6);
    sum = __mad(sum, x, 0x1.6db6db427c43cp-5);
    sum = __mad(sum, x, 0x1.333333336e7cfp-4);
    return __mad(sum, x, 0x1.555555555539p-3);
}

// atan(x) = x + x^3 P(x^2), within 0.53 units
static double atan_polynomial(double x) {
    double sum = -0x1.53e4932f7d28ap-16;
    sum = __mad(sum, x, 0x1.d3b985be3a40ap-13);
    sum = __mad(sum, x, -0x1.312955d065853p-10);
    sum = __mad(sum, x, 0x1.f96b75d80e53dp-9);
    sum = __mad(sum, x, -0x1.2cf6c4aa70cf7p-7);
    sum = __mad(sum, x, 0x1.162bc51d1c0e4p-6);
    sum = __mad(sum, x, -0x1.a72626dea2127p-6);
    sum = __mad(sum, x, 0x1.1715a52dc3266p-5);
    sum = __mad(sum, x, -0x1.4f44ff7056dfep-5);
    sum = __mad(sum, x, 0x1.7ee3e53533ed8p-5);
    sum = __mad(sum, x, -0x1.ad32b3d65ebe4p-5);
    sum = __mad(sum, x, 0x1.e17815536439ap-5);
    sum = __mad(sum, x, -0x1.11089cce01c7fp-4);
    sum = __mad(sum, x, 0x1.3b12b2e05fc17p-4);
    sum = __mad(sum, x, -0x1.745d02300c467p-4);
    sum = __mad(sum, x, 0x1.c71c709e06cd5p-4);
    sum = __mad(sum, x, -0x1.2492491fa19dfp-3);
    sum = __mad(sum, x, 0x1.99999999840dfp-3);
    return __mad(sum, x, -0x1.555555555544cp-2);
}

// erf(x) = -expm1(x P(x)), within 2.7 units
static double erf_polynomial(double x) {
    double sum = 0x1.d78cdc5a5c46bp-44;
    sum = __mad(sum, x, -0x1.4c21dd48f0da6p-38);
    sum = __mad(sum, x, 0x1.afa7000a3f497p-34);
    sum = __mad(sum, x, -0x1.581360565813ep-30);
    sum = __mad(sum, x, 0x1.78a74e13b1c3cp-27);
    sum = __mad(sum, x, -0x1.2b7e6eee5b8ecp-24);
    sum = __mad(sum, x, 0x1.630937e8e579fp-22);
    sum = __mad(sum, x, -0x1.3958e1ff3381cp-20);
    sum = __mad(sum, x, 0x1.8878d6847a61ep-19);
    sum = __mad(sum, x, -0x1.185070d819d14p-18);
    sum = __mad(sum, x, -0x1.27b4c71129de9p-19);
    sum = __mad(sum, x, 0x1.e484be388da46p-16);
    sum = __mad(sum, x, -0x1.0c9670a06cca1p-14);
    sum = __mad(sum, x, -0x1.b54645f537083p-16);
    sum = __mad(sum, x, 0x1.356cae197901fp-11);
    sum = __mad(sum, x, -0x1.bca740537c9ecp-10);
    sum = __mad(sum, x, 0x1.b6b764e2a5725p-13);
    sum = __mad(sum, x, 0x1.3966856f82598p-6);
    sum = __mad(sum, x, -0x1.a4f4e2a14bf13p-4);
    sum = __mad(sum, x, -0x1.45f306dc9cc1dp-1);
    return __mad(sum, x, -0x1.20dd750429b6cp+0);
}

// erfc(x) = exp(-x^2) P((x - 3) / (x + 3)) / (x + 3), within 3.2 units
static double erfc_polynomial(double x) {
    double sum = 0x1.dd96745a6e156p-29;
    sum = __mad(sum, x, 0x1.e45b4915a5ccbp-26);
    sum = __mad(sum, x, 0x1.c151840a92a3ep-26);
    sum = __mad(sum, x, -0x1.b7b15e938a3a4p-23);
    sum = __mad(sum, x, -0x1.950fd04b71505p-22);
    sum = __mad(sum, x, 0x1.06693f595545dp-20);
    sum = __mad(sum, x, 0x1.6fc0f2c057fap-19);
    sum = __mad(sum, x, -0x1.3e0d30dd61237p-18);
    sum = __mad(sum, x, -0x1.24e55ae9a5e23p-16);
    sum = __mad(sum, x, 0x1.fdf25b6a14dc1p-16);
    sum = __mad(sum, x, 0x1.c3211c8bdd48cp-14);
    sum = __mad(sum, x, -0x1.2238d4896e5e6p-12);
    sum = __mad(sum, x, -0x1.1f78c8adcd855p-11);
    sum = __mad(sum, x, 0x1.8dae397fa0567p-9);
    sum = __mad(sum, x, -0x1.3dd3e8638e4aep-10);
    sum = __mad(sum, x, -0x1.b78993d51a4ccp-6);
    sum = __mad(sum, x, 0x1.e995f11b611edp-4);
    sum = __mad(sum, x, -0x1.3deb21415ec57p-2);
    sum = __mad(sum, x, 0x1.2e326945ddf99p-1);
    sum = __mad(sum, x, -0x1.c44c471baa35ep-1);
    return __mad(sum, x, 0x1.12f21ddd9f5e3p+0);
}
