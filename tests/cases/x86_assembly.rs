// Assembly on registers, in Intel's syntax, as cryptographic and numeric crates write it; and addition with carry.
// words: 9
use std::arch::asm;
use std::arch::x86_64::*;

fn words(mut a: u64, b: u64, table: *const u64) -> [u64; 9] {
    let (mut chosen, mut equal, mut hidden, mut root) = (a as u32, 7u16, table, a as f64);
    let (quotient, remainder, mask): (u64, u64, u32);
    let (mut sum, mut difference) = (0, 0);
    unsafe {
        asm!("/* {0} */ # nothing", inout(reg) hidden);
        asm!("test {0}, {0}", "cmovnz {1:e}, {2:e}", in(reg_byte) b as u8 & 1, inlateout(reg) chosen, in(reg) b as u32);
        asm!("xor {0:x}, {1:x}", "cmovz {2:e}, {3:e}", inout(reg) a & 0xf_0003 => _, in(reg) b & 3, inout(reg) equal, in(reg) 9);
        asm!("div {0}", in(reg) b | 1 << 63, inout("dx") a >> 1 => remainder, inout("ax") b => quotient);
        asm!("sqrtsd {0}, {0}", inout(xmm_reg) root);
        let bytes = _mm_set_epi64x((a & 0x0101_0101_0101_0101) as i64, (b & 0x0303_0303_0303_0303) as i64);
        asm!(
            "pshufd {turned}, {bytes}, 0x1b", "pxor {turned}, {other}", "pcmpeqb {turned}, {bytes}",
            "por {turned}, {other}", "pand {turned}, {turned}", "pmovmskb {mask:e}, {turned}",
            turned = out(xmm_reg) _, bytes = in(xmm_reg) bytes, other = in(xmm_reg) _mm_set1_epi64x(0x180), mask = lateout(reg) mask,
        );
        let carry = _addcarry_u64(a as u8 & 2, a, !a + (b & 1), &mut sum);
        let borrow = _subborrow_u32(carry, a as u32 & 3, b as u32 & 3, &mut difference);
        asm!("mov {0:l}, {1}", inout(reg) a, in(reg_byte) carry * 2 + borrow);
        [*hidden, chosen.into(), equal.into(), quotient, remainder, root.to_bits(), mask.into(), sum ^ u64::from(difference), a]
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernel(i: usize, input: *const u64, out: *mut [u64; 9]) {
    unsafe { *out.add(i) = words(*input.add(i), *input.add(255 - i), input.add(i / 2)) };
}
