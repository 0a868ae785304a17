«#ifndef inline
#define inline static inline
#endif
→»«inline →»int bare(void) { return 0; }
static «inline →»int local_(void) { return 0; }
«inline
→»int on_two_lines(void) { return 0; }
«__attribute__((noinline)) →»int apart(void) { return 0; }
#define HINT« inline→»
inline int paired(void) { return 0; }
extern inline int paired(void);
