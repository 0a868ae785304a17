#ifndef MISC_H
#define MISC_H

typedef uint word;

/* Runtimes disagree. */
«#if _OPENCL_COMPILER
#if __MESA__
#define inline // empty
#elif __POCL__
// It has its own.
#else
#undef inline
#define inline static inline
#endif
#endif
→#ifndef INLINE
#if (defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)) && __OPENCL_C_VERSION__ < 120
#define INLINE
#else
#define INLINE static inline
#endif
#endif
»
#endif
