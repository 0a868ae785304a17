//! A warp's 32 lanes, and functions that are applied to all of them at once.

pub(crate) const WARP_SIZE: usize = 32;

/// One bit for each lane.
pub(crate) type Mask = u32;

/// One register of a warp. Bits above the register's width may hold anything; a predicate is bit 0.
pub(crate) type Row = [u64; WARP_SIZE];

/// Computes the masked lanes of a result from up to four operands.
pub(crate) type Lanewise = Box<dyn Fn(&mut Row, &[&Row; 4], Mask) + Send + Sync>;

#[inline]
pub(crate) fn lanes(mut mask: Mask) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| first_lane(mask))?;
        mask &= mask - 1;
        Some(lane)
    })
}

#[inline]
pub(crate) fn first_lane(mask: Mask) -> usize {
    mask.trailing_zeros() as usize % WARP_SIZE
}

/// The lanes of `mask` that pass `test`.
#[inline]
pub(crate) fn select(mask: Mask, test: impl Fn(usize) -> bool) -> Mask {
    lanes(mask).fold(0, |selected, lane| selected | Mask::from(test(lane)) << lane)
}

#[inline]
pub(crate) fn copy(to: &mut Row, from: &Row, mask: Mask) {
    if mask == Mask::MAX {
        *to = *from;
    } else {
        lanes(mask).for_each(|lane| to[lane] = from[lane]);
    }
}

/// One small loop, for functions that are rare or slow.
pub(crate) fn each(function: impl Fn([u64; 4]) -> u64 + Send + Sync + 'static) -> Lanewise {
    Box::new(move |result, operands, mask| apply_masked(&function, result, operands, mask))
}

/// Adds a loop that vectorises, for functions that are common and cheap.
pub(crate) fn dense(function: impl Fn([u64; 4]) -> u64 + Send + Sync + Copy + 'static) -> Lanewise {
    Box::new(move |result, operands, mask| apply_dense(function, result, operands, mask))
}

/// As [`dense`], with `mul_add` as one instruction where the CPU has it.
pub(crate) fn fused(function: impl Fn([u64; 4]) -> u64 + Send + Sync + Copy + 'static) -> Lanewise {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("fma") {
        #[target_feature(enable = "fma")]
        fn apply(function: impl Fn([u64; 4]) -> u64, result: &mut Row, operands: &[&Row; 4], mask: Mask) {
            apply_dense(function, result, operands, mask);
        }
        // SAFETY: the CPU has the one feature that `apply` enables.
        return Box::new(move |result, operands, mask| unsafe { apply(function, result, operands, mask) });
    }
    dense(function)
}

#[inline(always)]
fn apply_masked(function: &impl Fn([u64; 4]) -> u64, result: &mut Row, &[a, b, c, d]: &[&Row; 4], mask: Mask) {
    for lane in lanes(mask) {
        result[lane] = function([a[lane], b[lane], c[lane], d[lane]]);
    }
}

#[inline(always)]
fn apply_dense(function: impl Fn([u64; 4]) -> u64, result: &mut Row, operands: &[&Row; 4], mask: Mask) {
    if mask != Mask::MAX {
        return apply_masked(&function, result, operands, mask);
    }
    let [a, b, c, d] = *operands;
    for lane in 0..WARP_SIZE {
        result[lane] = function([a[lane], b[lane], c[lane], d[lane]]);
    }
}
