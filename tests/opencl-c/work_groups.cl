// Work-items, local memory, barriers, atomics, group copies, and a kernel that calls another.
#include "common.h"

__kernel void mark(__global ulong *word) { *word = get_work_dim() + 10 * get_num_groups(0) + 100 * get_global_size(1); }

__kernel void run(__global const ulong *in, __global ulong *out, __local ulong *copied) {
    START
    __local uint sums[32];
    __local int counters[8];
    __local long total;
    size_t own = get_local_id(0);
    for (uint axis = 0; axis < 3; axis++) PUT(get_global_id(axis) + 100 * get_group_id(axis) + 1000 * get_local_size(axis) + get_global_offset(axis));
    mark(next++);

    sums[own] = x;
    if (own < 8) counters[own] = own == 5 ? -1 : 0;
    if (own == 0) total = 0;
    event_t event = async_work_group_copy(copied, in + 7, 16, 0);
    event = async_work_group_strided_copy(copied + 16, in, 16, 3, event);
    wait_group_events(1, &event);
    barrier(CLK_LOCAL_MEM_FENCE);
    PUT(copied[31 - own]);

    atomic_inc(counters), atomic_sub(counters + 1, (int)y), atomic_min(counters + 2, (int)y), atomic_xor(counters + 3, (int)z);
    atomic_max((__local uint *)counters + 4, (uint)z), atomic_and(counters + 5, ~(1 << y % 29)), atom_add(&total, (long)z);
    atomic_cmpxchg(counters + 6, 0, 9), atomic_xchg((__local float *)counters + 7, 1.5f);
    for (size_t step = 16; step > 0; step /= 2) {
        if (own < step) sums[own] += sums[own + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    PUT(sums[0]), PUT(counters[own % 8]), PUT(total);
    atomic_add((__global uint *)(out + WORDS - 1), (uint)x);
}
