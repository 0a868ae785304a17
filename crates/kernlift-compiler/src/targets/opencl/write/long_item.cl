// PoCL builds several times as quickly if a kernel only calls its item.
#ifdef POCL_DEVICE_ADDRESS_BITS
#define KL_LONG_ITEM NOINLINE
#else
#define KL_LONG_ITEM INLINE
#endif
