// In the manner of Nim's output, from a project that marks every inline proc itself.
#define N_INLINE(type, name) __host__ __device__ inline type name
#define N_NOINLINE(type, name) type __attribute__((__noinline__)) name
#define NIM_CONST

extern __thread int depth;
static N_INLINE(void, nimFrame)(void) {
«#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#else
»	depth++;
«#endif
»}
«HD»N_NOINLINE(void, raiseOverflow)(void);«
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
inline __host__ __device__ N_NOINLINE(void, raiseOverflow)(void) {
#ifdef __CUDA_ARCH__
  __trap();
#else
  __builtin_trap();
#endif
}
#endif»
N_NOINLINE(void, raiseDivByZero)(void);
«#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
__device__
#endif
»static NIM_CONST int primes__module_u1[3] = {2, 3, 5};

__global__ void prime(int* n) {
	nimFrame();
	if (*n > 2) { raiseOverflow(); }
	*n = primes__module_u1[*n];
}
