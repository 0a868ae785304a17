static inline int host_only(void) { return 0; }
