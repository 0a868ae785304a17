// Functions that macros declare, code that the passes see differently, and headers.
#include "shared.cuh"
#include <library.h>

#define INLINE(type, name) inline type name
#define UNARY(name, sign) float name(float x) { return sign x; }
#define BOTH(type, read, write) type read(type *p) { return *p; } type write(type *p) { return *p = 1; }
#define GENERIC(name) template <class T> «HD»T name##_value(T x) { return x; }
#define HEADER template <class T>
#define EXPORT extern "C" __attribute__((visibility("default")))
#define WRAP(declarations) namespace wrapped { declarations }
#define CLASS(name) \
    class name { \
    public: \
        «HD»int get() { return 1; } \
    };
#define LAUNCH(kernel) kernel<<<1, 1>>>

«HD»static INLINE(int, declared)(int x);
«HD»static INLINE(int, declared)(int x) { return x; }
«HD»UNARY(negated, -)
UNARY(unchanged, +)
BOTH(int, load, «HD»store)
BOTH(float, get, put)
GENERIC(same)
HEADER «HD»T headed(T x) { return x; }
EXPORT «HD»int exported() { return 0; }
WRAP(«HD»int inside() { return 0; })
CLASS(Reached)
CLASS(Unreached)

«HD»int fast() { return 1; }
«HD»int slow() { return 2; }
int emulated() { return 3; }
«HD»int pick() {
#if __CUDA_ARCH__ >= 800
    return fast() + __popc(1);
#elif defined(__CUDA_ARCH__)
    return slow();
#else
    return emulated();
#endif
}
#ifdef __CUDA_ARCH__
«HD»int twin() { return 1; }
#else
«HD»int twin() { return 0; }
#endif

«HD»int in_closure(int x) { return x; }
template <class F> __global__ void each(int *out, F f) { *out = f(*out); }

__global__ void kernel(int *out) {
    *out = declared(1) + negated(2) + store(out) + same_value(3) + headed(4) + exported() + wrapped::inside() + Reached().get();
    *out += pick() + twin() + shared(1) + library::apply(Functor());
}

void host(int *out) {
    LAUNCH(each)(out, [=]« __host__ __device__» (int x) { return in_closure(x); });
    each<< <1, 1>> >(out, [] __device__ (int x) { return x; });
}
