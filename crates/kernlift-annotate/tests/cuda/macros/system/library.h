namespace library {
template <class F> __host__ __device__ int apply(F f) { return f(); }
}
