// Only PoCL needs this, and Oclgrind cannot run the alias hints that inlining leaves.
#ifdef POCL_DEVICE_ADDRESS_BITS
#define KL_ALWAYS_INLINE INLINE __attribute__((always_inline))
#else
#define KL_ALWAYS_INLINE INLINE
#endif
