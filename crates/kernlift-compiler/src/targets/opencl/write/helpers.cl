typedef struct { ulong w[$ / 64]; } kl_u$;

INLINE kl_u$ kl_zero$(void) {
    kl_u$ zero;
    for (int i = 0; i < $ / 64; i++) zero.w[i] = 0;
    return zero;
}

INLINE kl_u$ kl_add$(kl_u$ a, kl_u$ b) {
    ulong carry = 0;
    for (int i = 0; i < $ / 64; i++) {
        ulong sum = a.w[i] + b.w[i];
        a.w[i] = sum + carry;
        carry = sum < b.w[i] || a.w[i] < carry;
    }
    return a;
}

INLINE kl_u$ kl_sub$(kl_u$ a, kl_u$ b) {
    ulong borrow = 0;
    for (int i = 0; i < $ / 64; i++) {
        ulong difference = a.w[i] - b.w[i], next = a.w[i] < b.w[i] || difference < borrow;
        a.w[i] = difference - borrow;
        borrow = next;
    }
    return a;
}

INLINE kl_u$ kl_mul$(kl_u$ a, kl_u$ b) {
    kl_u$ product = kl_zero$();
    for (int i = 0; i < $ / 64; i++) {
        ulong carry = 0;
        for (int j = 0; i + j < $ / 64; j++) {
            ulong low = a.w[i] * b.w[j] + carry;
            product.w[i + j] += low;
            carry = mul_hi(a.w[i], b.w[j]) + (low < carry) + (product.w[i + j] < low);
        }
    }
    return product;
}

INLINE bool kl_equal$(kl_u$ a, kl_u$ b) {
    ulong different = 0;
    for (int i = 0; i < $ / 64; i++) different |= a.w[i] ^ b.w[i];
    return different == 0;
}

INLINE bool kl_less$(kl_u$ a, kl_u$ b) {
    bool is_less = false;
    for (int i = 0; i < $ / 64; i++) is_less = a.w[i] == b.w[i] ? is_less : a.w[i] < b.w[i];
    return is_less;
}

INLINE bool kl_less_signed$(kl_u$ a, kl_u$ b) {
    a.w[$ / 64 - 1] ^= 1ul << 63;
    b.w[$ / 64 - 1] ^= 1ul << 63;
    return kl_less$(a, b);
}

INLINE kl_u$ kl_shl$(kl_u$ a, ulong by) {
    kl_u$ moved;
    for (ulong i = 0; i < $ / 64; i++) {
        ulong from = i - by / 64, high = from < $ / 64 ? a.w[from] : 0, low = from - 1 < $ / 64 ? a.w[from - 1] : 0;
        moved.w[i] = high << by % 64 | low >> 1 >> (63 - by % 64);
    }
    return moved;
}

INLINE kl_u$ kl_shr$(kl_u$ a, ulong by, bool is_signed) {
    ulong fill = is_signed ? -(a.w[$ / 64 - 1] >> 63) : 0;
    kl_u$ moved;
    for (ulong i = 0; i < $ / 64; i++) {
        ulong from = i + by / 64, low = from < $ / 64 ? a.w[from] : fill, high = from + 1 < $ / 64 ? a.w[from + 1] : fill;
        moved.w[i] = low >> by % 64 | high << 1 << (63 - by % 64);
    }
    return moved;
}

// Extends the lowest `bits` to the whole.
INLINE kl_u$ kl_extend$(kl_u$ a, ulong bits, bool is_signed) {
    return kl_shr$(kl_shl$(a, $ - bits), $ - bits, is_signed);
}

INLINE kl_u$ kl_divide$(kl_u$ a, kl_u$ b, bool wants_remainder) {
    kl_u$ remainder = kl_zero$();
    for (int bit = 0; bit < $; bit++) {
        bool overflows = remainder.w[$ / 64 - 1] >> 63;
        remainder = kl_shl$(remainder, 1);
        remainder.w[0] |= a.w[$ / 64 - 1] >> 63;
        a = kl_shl$(a, 1);
        if (overflows || !kl_less$(remainder, b)) {
            remainder = kl_sub$(remainder, b);
            a.w[0] |= 1;
        }
    }
    return wants_remainder ? remainder : a;
}

INLINE float kl_quotient(float a, float b) {
    return (KL_EXACT)a / b;
}

INLINE float kl_root(float x) {
    return sqrt((KL_EXACT)x);
}

INLINE uint kl_int_from_$($ x) {
    return x >= 0x1p31f ? INT_MAX : x > -0x1p31f ? (int)x : x == x ? INT_MIN : 0;
}

INLINE uint kl_uint_from_$($ x) {
    return x >= 0x1p32f ? UINT_MAX : x > 0.0f ? (uint)x : 0;
}

INLINE ulong kl_long_from_$($ x) {
    return x >= 0x1p63f ? LONG_MAX : x > -0x1p63f ? (long)x : x == x ? LONG_MIN : 0;
}

INLINE ulong kl_ulong_from_$($ x) {
    return x >= 0x1p64f ? ULONG_MAX : x > 0.0f ? (ulong)x : 0;
}

INLINE $ kl_minimumnum_$($ a, $ b) {
    return b != b || a < b || (a == b && signbit(a)) ? a : b;
}

INLINE $ kl_maximumnum_$($ a, $ b) {
    return b != b || a > b || (a == b && signbit(b)) ? a : b;
}

INLINE $ kl_minimum_$($ a, $ b) {
    return a != a || b != b ? a + b : kl_minimumnum_$(a, b);
}

INLINE $ kl_maximum_$($ a, $ b) {
    return a != a || b != b ? a + b : kl_maximumnum_$(a, b);
}

// OpenCL 1.2 orders memory only within a group, and on NVIDIA's GPUs it does no more.
INLINE void kl_fence(void) {
    mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#ifdef __NV_CL_C_VERSION
    asm volatile("membar.gl;" : : : "memory");
#endif
}

INLINE uint kl_thread(void) {
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

INLINE uint kl_group_size(void) {
    return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

INLINE ulong kl_item(void) {
    ulong group = ((ulong)get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
    return group * kl_group_size() + kl_thread();
}

// What a work-item waits for in a round, and what it is told then.
enum { KL_ENDED, KL_BARRIER, KL_SHUFFLE, KL_BALLOT };
enum { KL_ALL_ENDED, KL_WAIT, KL_GO_ON };
// Each round has flags of its own, so that the next round's can be cleared meanwhile.
typedef struct { uint is_any_live[4], is_any_in_warp[4]; } kl_flags;

INLINE void kl_prepare_to_meet(__local uchar *board) {
    __local kl_flags *flags = (__local kl_flags *)board;
    if (kl_thread() == 0) flags->is_any_live[0] = flags->is_any_in_warp[0] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
}

// A barrier for the work-items that have not ended.
INLINE ulong kl_meet(__local uchar *board, uint turn, uint awaited) {
    __local kl_flags *flags = (__local kl_flags *)board;
    if (awaited != KL_ENDED) flags->is_any_live[turn % 4] = 1;
    if (kl_thread() == 0) flags->is_any_live[(turn + 1) % 4] = 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    return !flags->is_any_live[turn % 4] ? KL_ALL_ENDED : awaited == KL_ENDED ? KL_WAIT : KL_GO_ON;
}

// Also shuffles and ballots among 32 neighbours. Their answer is in the result's upper half.
INLINE ulong kl_meet_in_warps(__local uchar *board, uint turn, uint awaited, uint members, uint value, uint lane) {
    __local kl_flags *flags = (__local kl_flags *)board;
    uint own = kl_thread() % 32, first = kl_thread() - own, lanes = min(kl_group_size() - first, 32u);
    __local uint *all_members = (__local uint *)(flags + 1) + first, *values = all_members + 1024;
    members = awaited > KL_BARRIER ? members | 1u << own : 0;
    all_members[own] = members;
    values[own] = value;
    if (awaited != KL_ENDED) flags->is_any_live[turn % 4] = 1;
    if (members) flags->is_any_in_warp[turn % 4] = 1;
    if (kl_thread() == 0) flags->is_any_live[(turn + 1) % 4] = flags->is_any_in_warp[(turn + 1) % 4] = 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    bool may_go_on = awaited == KL_BARRIER ? !flags->is_any_in_warp[turn % 4] : awaited != KL_ENDED;
    ulong answer = 0;
    for (uint other = 0; other < lanes; other++) {
        if (!(members >> other & 1) || !all_members[other]) continue;
        if (all_members[other] != members) may_go_on = false;
        if (awaited == KL_BALLOT) answer |= (ulong)(values[other] != 0) << other;
        else if (other == lane % 32) answer = values[other];
    }
    ulong verdict = !flags->is_any_live[turn % 4] ? KL_ALL_ENDED : may_go_on ? KL_GO_ON : KL_WAIT;
    barrier(CLK_LOCAL_MEM_FENCE);
    return answer << 32 | verdict;
}
