«#define inline static inline
→»typedef float real;
