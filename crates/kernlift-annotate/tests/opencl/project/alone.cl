«#ifndef INLINE
#if (defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)) && __OPENCL_C_VERSION__ < 120
#define INLINE
#else
#define INLINE static inline
#endif
#endif

»«inline→INLINE» int one(void) { return 1; }
__kernel void alone(__global int *x) { *x = one(); }
