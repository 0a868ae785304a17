// Each kernel has a fault on the line that says "fails with". checks.rs runs it on one block of 64 threads, with 64
// zeroed words in `data` and 64 bytes of dynamic shared memory. `one` is 1, which the compiler cannot know.
#include <cassert>
#define KERNEL(name) extern "C" __global__ void name(int *data, int one)
#define TID threadIdx.x

__constant__ int table[8];
__device__ int variable[4];
// Hides from the compiler where a pointer points.
template <typename T> __device__ T *hidden(T *pointer) {
    asm volatile("" : "+l"(pointer));
    return pointer;
}

KERNEL(past_global) {
    data[TID + one] = 1;  // fails with OutOfBounds
}

KERNEL(before_global) {
    *data = data[-one];  // fails with OutOfBounds
}

KERNEL(past_variable) {
    variable[4 * one] = 1;  // fails with OutOfBounds
}

KERNEL(past_shared) {
    __shared__ int first[64], second[64];
    second[TID] = 1;
    first[TID + one] = 2;  // fails with OutOfBounds
    __syncthreads();
    *data = first[one] + second[one];
}

KERNEL(past_dynamic_shared) {
    extern __shared__ int cells[];
    if (TID <= 16) cells[TID] = 1;  // fails with OutOfBounds
}

KERNEL(past_local) {
    int cells[10];
    hidden(cells)[10 * one] = 1;  // fails with OutOfBounds
}

__device__ __noinline__ int *dangling() {
    int cell;
    return hidden(&cell);
}
KERNEL(local_after_return) {
    *data = *dangling();  // fails with OutOfBounds
}

KERNEL(past_const) {
    *data = table[8 * one];  // fails with OutOfBounds
}

KERNEL(misaligned_global) {
    *(int *)((char *)data + one) = 1;  // fails with Misaligned
}

KERNEL(misaligned_vector) {
    *(int4 *)data = *(int4 *)(data + 2 * one);  // fails with Misaligned
}

KERNEL(misaligned_shared) {
    __shared__ double cells[4];
    *hidden((double *)((int *)cells + one)) = 1;  // fails with Misaligned
}

KERNEL(shared_as_global) {
    __shared__ int cell;
    asm volatile("st.global.u32 [%0], 1;" ::"l"(hidden(&cell)));  // fails with WrongSpace
}

KERNEL(global_as_shared) {
    asm volatile("{.reg .b64 a; cvta.to.shared.u64 a, %0; st.shared.u32 [a], 1;}" ::"l"(data));  // fails with WrongSpace
}

KERNEL(shared_without_cvta) {
    __shared__ int cell;
    *hidden((int *)__cvta_generic_to_shared(&cell)) = 1;  // fails with WrongSpace
}

KERNEL(atomic_on_local) {
    int cell = 0;
    atomicAdd(hidden(&cell), 1);  // fails with WrongSpace
}

KERNEL(store_to_const) {
    *hidden(table) = 1;  // fails with WrongSpace
}

KERNEL(null_pointer) {
    **(int **)data = 1;  // fails with HostPointer
}

KERNEL(freed_on_device) {
    int *cell = (int *)malloc(4);
    free(hidden(cell));
    *cell = 1;  // fails with UseAfterFree
}

KERNEL(unwritten_shared) {
    __shared__ int cells[64];
    if (TID != 40) cells[TID] = one;
    __syncthreads();
    data[TID] = cells[63 - TID];  // fails with UnwrittenShared
}

KERNEL(read_races_within_warp) {
    __shared__ int cells[64];
    cells[TID] = TID;
    data[TID] = cells[TID ^ 1];  // fails with Race
}

KERNEL(syncwarp_does_not_order_warps) {
    __shared__ int cells[64];
    cells[TID] = TID;
    __syncwarp();
    data[TID] = cells[TID % 32];  // fails with Race
}

KERNEL(syncwarp_orders_only_its_mask) {
    __shared__ int cells[64];
    cells[TID] = TID;
    __syncwarp(TID & 16 ? 0xffff0000 : 0xffff);
    data[TID] = cells[TID ^ 16];  // fails with Race
}

KERNEL(write_races_with_read) {
    __shared__ int cells[64];
    cells[TID] = TID;
    __syncthreads();
    int first = cells[0];
    if (TID == one - 1) hidden(cells)[0] = 5;  // fails with Race
    data[TID] = first;
}

KERNEL(writes_race) {
    __shared__ char cells[64];
    hidden(cells)[TID / 2] = TID;  // fails with Race
}

KERNEL(atomic_races_with_initial_value) {
    __shared__ int sum;
    if (TID == 0) sum = 0;
    atomicAdd(&sum, 1);  // fails with Race
}

KERNEL(read_races_with_atomic) {
    __shared__ int sum;
    if (TID == 0) sum = 0;
    __syncthreads();
    atomicAdd(&sum, 1);
    data[TID] = sum;  // fails with Race
}

KERNEL(lock_without_fences) {
    __shared__ int lock, sum;
    if (TID == 0) lock = sum = 0;
    __syncthreads();
    while (atomicCAS(&lock, 0, 1)) {}
    sum += one;  // fails with Race
    atomicExch(&lock, 0);
}

KERNEL(barrier_diverges_within_warp) {
    if (TID % 2) asm volatile("bar.sync 0; // odd");  // fails with DivergentBarrier
    else asm volatile("bar.sync 0; // even");  // fails with DivergentBarrier
}

KERNEL(barrier_diverges_between_warps) {
    if (TID < 32) asm volatile("bar.sync 0; // low");
    else asm volatile("bar.sync 0; // high");  // fails with DivergentBarrier
}

KERNEL(barrier_in_uneven_loop) {
    for (int k = 0; k < one + TID / 32; k++) __syncthreads();  // fails with DivergentBarrier
    data[TID] = 1;
    __syncthreads();  // fails with DivergentBarrier
}

KERNEL(mask_leaves_out_lane) {
    data[TID] = __shfl_sync(0xffff, TID, 0);  // fails with BadMask
}

KERNEL(mask_names_absent_lanes) {
    if (TID < 16) data[TID] = __ballot_sync(0xffffffff, one);  // fails with BadMask
    __syncthreads();
}

KERNEL(barriers_wait_for_each_other) {
    asm volatile("bar.sync %0;" ::"r"(TID / 32));  // fails with Deadlock
}

KERNEL(lock_is_never_released) {
    while (atomicCAS(data, 0, 1)) {}  // fails with Deadlock
}

KERNEL(endless_loop) {
    asm volatile("again: bra again;");  // fails with Deadlock
}

__device__ __noinline__ int descend(int depth) {
    return depth == 0 ? 1 : descend(depth - 1) * 3 + descend(depth / 1000);  // fails with StackOverflow
}
KERNEL(deep_recursion) {
    *data = descend(500 * one);
}

KERNEL(large_alloca) {
    *hidden((char *)alloca(2000 * one)) = 1;  // fails with StackOverflow
}

KERNEL(call_to_data) {
    ((void (*)())hidden(data))();  // fails with BadTarget
}

KERNEL(traps) {
    if (TID == 37) __trap();  // fails with Trap
}

KERNEL(asserts) {
    assert(TID < 50);  // fails with Trap
}

KERNEL(lacking_instruction) {
    asm volatile("pmevent 1;");  // fails with Unsupported
}

__device__ __forceinline__ void inner(int *cell) { *cell = 1; }
__device__ __noinline__ void outer(int *cell) { inner(cell + 1); }
extern "C" __global__ void nested(int *data) {
    if (blockIdx.y == 2 && threadIdx.y == 3) outer(data + threadIdx.x);
}
