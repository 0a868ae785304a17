// Kernels written straight to the ABI, for the CPU and for PTX, so that the runtime is tested without the compiler.
// `fixture.rs` has their manifest.
typedef unsigned char u8;
typedef unsigned u32;
typedef unsigned long u64;

typedef struct {
    u64 item;
    u32 lock, site;
    u64 values[32];
    u8 text[1024];
} State;

// KERNEL and MAP open a function's body. On the CPU, ARGS then reads the parameters from the context.
#ifdef __NVPTX__
State *kernlift_state;
#define STATE kernlift_state
#define REGISTER(name) ((u32)__nvvm_read_ptx_sreg_##name())
#define TRIPLE(name, axis) (axis == 0 ? REGISTER(name##_x) : axis == 1 ? REGISTER(name##_y) : REGISTER(name##_z))
#define GRID_DIM(axis) TRIPLE(nctaid, axis)
#define BLOCK_DIM(axis) TRIPLE(ntid, axis)
#define BLOCK_INDEX(axis) TRIPLE(ctaid, axis)
#define KERNEL(name, ...) __attribute__((nvptx_kernel)) void name(__VA_ARGS__) {
#define MAP(name, Index, ...) __attribute__((nvptx_kernel)) void name(Index items, __VA_ARGS__) {
#define ARGS(...)
#define EACH_ITEM \
    for (u64 i = (u64)BLOCK_INDEX(0) * BLOCK_DIM(0) + REGISTER(tid_x); i < items; i += (u64)GRID_DIM(0) * BLOCK_DIM(0))
#define EACH_THREAD \
    for (u32 once = 1, t = REGISTER(tid_x) + BLOCK_DIM(0) * (REGISTER(tid_y) + BLOCK_DIM(1) * REGISTER(tid_z)); once--;)
#define BARRIER __syncthreads()
static __attribute__((address_space(3), loader_uninitialized)) u32 declared[32];
extern __attribute__((address_space(3))) u32 dynamic[];
#define STACK_IS_LOW 0
#else
typedef struct {
    State *state;
    const u64 *args;
    u32 *shared;
    void (*barrier)(void *);
    void *barrier_data;
    u64 stack_limit;
    u32 grid_dim[3], block_dim[3], block_index[3], stopped;
} Context;
#define STATE context->state
#define GRID_DIM(axis) context->grid_dim[axis]
#define BLOCK_DIM(axis) context->block_dim[axis]
#define BLOCK_INDEX(axis) context->block_index[axis]
#define ENTRY(name, step) \
    void name##__kernlift_range(Context *context, u64 begin, u64 end) { \
        if (begin % step || context->stopped || (u64)context->shared % 128) __builtin_trap(); \
        const u64 *arg = context->args;
#define KERNEL(name, ...) ENTRY(name, LANES)
#define MAP(name, ...) ENTRY(name, 64)
#define ARGS(...) __VA_ARGS__
#define NEXT(name) __builtin_memcpy(&name, arg++, sizeof name)
#define EACH_ITEM for (u64 i = begin; i < end; i++)
#define EACH_THREAD for (u32 t = begin; t < end; t++)
#define BARRIER context->barrier(context->barrier_data)
#define declared context->shared
#define dynamic (context->shared + 32)
#define STACK_IS_LOW ((u64)__builtin_frame_address(0) < limit)
#endif

#define THREADS (BLOCK_DIM(0) * BLOCK_DIM(1) * BLOCK_DIM(2))
#define BLOCK (BLOCK_INDEX(0) + GRID_DIM(0) * (BLOCK_INDEX(1) + GRID_DIM(1) * BLOCK_INDEX(2)))

static void fail(volatile State *state, u64 item, u32 site, u64 first, u64 second) {
    for (int done = 0; !done;) {
        if (!__atomic_exchange_n(&state->lock, 1, __ATOMIC_ACQUIRE)) {
            if (item < state->item) state->item = item, state->site = site, state->values[0] = first, state->values[1] = second;
            __atomic_store_n(&state->lock, 0, __ATOMIC_RELEASE);
            done = 1;
        }
    }
}

MAP(scale, u32, const float *input, u64 input_len, float gain, float *output, u64 output_len)
    ARGS(float *input, gain, *output; u64 input_len, output_len; NEXT(input), NEXT(input_len), NEXT(gain), NEXT(output), NEXT(output_len);)
    EACH_ITEM {
        // Only every seventh item reads its own element, so that the lowest failure is not the first item past the end.
        u64 source = i % 7 ? i % input_len : i;
        if (source >= input_len) fail(STATE, i, 0, input_len, source);
        else if (i >= output_len) fail(STATE, i, 0, output_len, i);
        else output[i] = input[source] * gain;
    }
}

MAP(visit, int, u32 *marks)
    ARGS(u32 *marks; NEXT(marks);)
    EACH_ITEM marks[i]++;
}

MAP(copy, u64, const u8 *from, u8 *to)
    ARGS(u8 *from, *to; NEXT(from), NEXT(to);)
    EACH_ITEM to[i] = from[i];
}

static u32 launches;

KERNEL(identify, u32 *out)
    ARGS(u32 *out; NEXT(out);)
    out[0] = IDENTITY;
    out[1] = ++launches;
}

KERNEL(echo, u8 flag, signed char small, u32 bits, u64 large, float single, double twice, u64 *out, u64 len)
    ARGS(u8 flag; signed char small; u32 bits; u64 large, *out, len; float single; double twice;)
    ARGS(NEXT(flag), NEXT(small), NEXT(bits), NEXT(large), NEXT(single), NEXT(twice), NEXT(out), NEXT(len);)
    out[0] = flag, out[1] = small, out[2] = bits, out[3] = large, out[6] = len;
    out[4] = __builtin_bit_cast(u32, single), out[5] = __builtin_bit_cast(u64, twice);
}

KERNEL(positions, u32 *out)
    ARGS(u32 *out; NEXT(out);)
    EACH_THREAD out[BLOCK * THREADS + t] += BLOCK_INDEX(2) * 1000000 + BLOCK_INDEX(1) * 100000 + BLOCK_INDEX(0) * 10000 + t;
}

// The first `active` threads pass their values round a ring, `rounds` times. The others end at once.
KERNEL(rotate, u32 *values, u32 active, u32 rounds)
    ARGS(u32 *values, active, rounds; NEXT(values), NEXT(active), NEXT(rounds);)
    EACH_THREAD if (t >= active) return; else break;
    values += BLOCK * active;
    EACH_THREAD if (t == active - 1) declared[31] = 1000;
    for (u32 round = 0; round < rounds; round++) {
        EACH_THREAD if (t < active) dynamic[t] = values[t];
        BARRIER;
        EACH_THREAD if (t < active) values[t] = dynamic[(t + 1) % active] + declared[31];
        BARRIER;
    }
}

// Returns the depth that it reached.
__attribute__((noinline)) static u32 descend(u32 depth, u64 limit) {
    volatile u32 frame[64];
    frame[depth % 64] = 1;
    return depth == 0 || STACK_IS_LOW ? 0 : descend(depth - 1, limit) + frame[depth % 64];
}

MAP(recurse, u8, u32 depth, u32 *reached)
    u64 limit = 0;
    ARGS(u32 depth, *reached; NEXT(depth), NEXT(reached), limit = context->stack_limit;)
    EACH_ITEM reached[i] = descend(depth, limit);
}
