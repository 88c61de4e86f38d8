// The native_ and half_ functions are the full ones: a shorter form would save only the tests for unusual arguments.

#each sin cos tan exp exp2 exp10 log log2 log10 sqrt rsqrt
#lift
float native_$(float x) { return $(x); }

#each sin cos tan exp exp2 exp10 log log2 log10 sqrt rsqrt
#lift
float half_$(float x) { return $(x); }

#each native half
#lift
float $_powr(float x, float y) { return powr(x, y); }

#each native half
#lift
float $_divide(float x, float y) { return x / y; }

#each native half
#lift
float $_recip(float x) { return 1 / x; }
