/* Every spelling of a hint.

   An inline in a comment stays. */

«#ifndef INLINE
#if (defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)) && __OPENCL_C_VERSION__ < 120
#define INLINE
#else
#define INLINE static inline
#endif
#endif

#ifndef NOINLINE
#if (defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)) && __OPENCL_C_VERSION__ < 120
#define NOINLINE __attribute__((noinline))
#else
#define NOINLINE static __attribute__((noinline))
#endif
#endif

»// The first function.
«inline→INLINE» int bare(void) { return 0; }
«static inline→INLINE» int local_(void) { return 0; }
«inline static→INLINE» int swapped(void) { return 0; }
«static→INLINE» int «__inline__ →»late(void) { return 0; }
«static→INLINE» /* kept */ «inline →»int commented(void) { return 0; }
«static→INLINE»
«inline
→»int on_three_lines(void) { return 0; }
«static inline→INLINE» __attribute__((always_inline)) int forced(void) { return 0; }
«__attribute__((noinline))→NOINLINE» int apart(void) { return 0; }
«static __attribute__ (( __noinline__ ))→NOINLINE» int spaced(void) { return 0; }
«inline __attribute__((noinline))→NOINLINE» int both(void) { return 0; }
«NOINLINE »__attribute__((«noinline, →»unused)) int listed(void) { return 0; }
«NOINLINE »int trailing(void)« __attribute__((noinline))→»;
int trailing(void) { return 0; }
«NOINLINE »__global int *«__attribute__((noinline)) →»pointer(__global int *p) { return p; }
«INLINE »int declared_first(void);
«inline→INLINE» int declared_first(void) { return 0; }

#if FAST
«static inline→INLINE»
#elif SMALL
«__attribute__((noinline))→NOINLINE»
#else
«inline→INLINE»
#endif
int by_branch(void) { return 0; }
#if 0
It's not compiled;
«inline→INLINE» int unfinished(void) {}
#endif

#define HELPER «static inline→INLINE»
#define DEFINE(name) \
    «inline→INLINE» int name(void) { return 0; }
HELPER int through_macro(void) { return 0; }
DEFINE(made)
«inline→INLINE» int after_macro(void) { return 0; }

// These stay.
__constant char text[] = "static inline \" inline";
int inline_count(int noinline) { return noinline; } // inline
inline int paired(void) { return 0; }
extern inline int paired(void);
__kernel __attribute__((noinline)) void entry(void) {}
#ifdef inline
#error inline is a macro
#endif
#define MAYBE_INLINE inline
static MAYBE_INLINE int hinted(void) { return 0; }
#ifdef LOCAL
static
#endif
inline int sometimes_static(void) { return 0; }
