// OpenCL C 1.1 has no `static`.
#ifndef INLINE
#if __OPENCL_C_VERSION__ >= 120
#define INLINE static inline
#else
#define INLINE
#endif
#endif
#ifndef NOINLINE
#if __OPENCL_C_VERSION__ >= 120
#define NOINLINE static __attribute__((noinline))
#else
#define NOINLINE __attribute__((noinline))
#endif
#endif

// Mesa's OpenCL C 1.1 crashes on an array that starts as zeros. Only later compilers need them.
#if __OPENCL_C_VERSION__ >= 120
#define KL_ZEROS = {0}
#else
#define KL_ZEROS
#endif

// A pointer that is kept as a number has its space in the highest four bits, unless that is global.
#define KL_LOCAL 0x2000000000000000ul
#define KL_PRIVATE 0x4000000000000000ul
#define KL_ADDRESS 0x0ffffffffffffffful
