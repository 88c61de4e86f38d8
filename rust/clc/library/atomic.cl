// The atomic functions of OpenCL C 1.2, and those of its extensions, which also take 64-bit integers.

#for T in int uint
T atomic_add(volatile T* p, T value) { return __atomic_add(p, value); }

#for T in int uint
T atomic_sub(volatile T* p, T value) { return __atomic_sub(p, value); }

#for T in int uint
T atomic_and(volatile T* p, T value) { return __atomic_and(p, value); }

#for T in int uint
T atomic_or(volatile T* p, T value) { return __atomic_or(p, value); }

#for T in int uint
T atomic_xor(volatile T* p, T value) { return __atomic_xor(p, value); }

#for T in int uint
T atomic_min(volatile T* p, T value) { return __atomic_min(p, value); }

#for T in int uint
T atomic_max(volatile T* p, T value) { return __atomic_max(p, value); }

#for T in int uint
T atomic_xchg(volatile T* p, T value) { return __atomic_xchg(p, value); }

#for T in int uint
T atomic_inc(volatile T* p) { return __atomic_add(p, 1); }

#for T in int uint
T atomic_dec(volatile T* p) { return __atomic_sub(p, 1); }

#for T in int uint
T atomic_cmpxchg(volatile T* p, T expected, T value) { return __atomic_cmpxchg(p, expected, value); }

float atomic_xchg(volatile float* p, float value) { return as_float(__atomic_xchg((volatile uint*)p, as_uint(value))); }

#for T in int uint long ulong
T atom_add(volatile T* p, T value) { return __atomic_add(p, value); }

#for T in int uint long ulong
T atom_sub(volatile T* p, T value) { return __atomic_sub(p, value); }

#for T in int uint long ulong
T atom_and(volatile T* p, T value) { return __atomic_and(p, value); }

#for T in int uint long ulong
T atom_or(volatile T* p, T value) { return __atomic_or(p, value); }

#for T in int uint long ulong
T atom_xor(volatile T* p, T value) { return __atomic_xor(p, value); }

#for T in int uint long ulong
T atom_min(volatile T* p, T value) { return __atomic_min(p, value); }

#for T in int uint long ulong
T atom_max(volatile T* p, T value) { return __atomic_max(p, value); }

#for T in int uint long ulong
T atom_xchg(volatile T* p, T value) { return __atomic_xchg(p, value); }

#for T in int uint long ulong
T atom_inc(volatile T* p) { return __atomic_add(p, 1); }

#for T in int uint long ulong
T atom_dec(volatile T* p) { return __atomic_sub(p, 1); }

#for T in int uint long ulong
T atom_cmpxchg(volatile T* p, T expected, T value) { return __atomic_cmpxchg(p, expected, value); }

float atom_xchg(volatile float* p, float value) { return atomic_xchg(p, value); }
