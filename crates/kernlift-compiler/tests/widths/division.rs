//! Quotients and roots that avoid the divider have its bits.

use kernlift::{CpuLevel, Device, Target};

use crate::load;

const TARGET: Target = Target::Cpu(CpuLevel::Avx512);
/// Each is done several times, since the divider keeps a share of the work.
const SOURCE: &str = "
    #define MAP(name, result) void name(long i, const REAL *restrict a, const REAL *restrict b, REAL *restrict out) { \\
        _Pragma(\"unroll\") for (int k = 0; k < 4; k++) out[i + k * ITEMS] = result; }
    #define AT(array) array[i + k * ITEMS]
    MAP(quotients, AT(a) / AT(b))
    MAP(by_uniforms, AT(a) / b[k])
    MAP(by_constants, AT(a) / (REAL)(k % 2 ? 3 + 4 * k : -0.1 - k))
    MAP(roots, __builtin_elementwise_sqrt(AT(a)))
";
const ENTRIES: [&str; 4] = ["quotients", "by_uniforms", "by_constants", "roots"];
const ITEMS: usize = 1 << 14;
/// So few of the numbers are unusual that most groups have only one, which must not go unnoticed.
const USUAL_PER_UNUSUAL: u32 = 100;

type Exported<T> = unsafe extern "C" fn(usize, *const T, *const T, *mut T);

macro_rules! test {
    ($name:ident, $real:ident, $bits:ident, $c_name:literal) => {
        #[test]
        fn $name() {
            let (folder, device) = (tempfile::tempdir().unwrap(), Device::open("cpu").unwrap());
            let source = folder.path().join("division.c");
            std::fs::write(&source, format!("#define REAL {}\n#define ITEMS {ITEMS}\n{SOURCE}", $c_name)).unwrap();
            let loaded = load::maps(&source, &ENTRIES, &device, TARGET, 16);
            let ir = loaded.program.ir(TARGET).unwrap();
            assert!(ir.contains("rcp14") && ir.contains("rsqrt14"), "the divider does it all");
            // The device leaves it all to a quick divider. The exported functions take it for slow on every machine.
            std::fs::write(source.with_extension("so"), &loaded.shared_object).unwrap();
            // SAFETY: it has no constructor.
            let library = unsafe { libloading::Library::new(source.with_extension("so")) }.unwrap();

            let least = $real::from_bits(1);
            let edges = [0.0, least, $real::MIN_POSITIVE, 1.0, (2.0 as $real).next_down(), $real::MAX, $real::INFINITY];
            let mut random = fastrand::Rng::with_seed(1);
            let mut draw = || match random.u32(..3 * USUAL_PER_UNUSUAL) {
                0 => random.choice(edges).unwrap() * random.choice([-1.0, 1.0]).unwrap(),
                1 => $real::from_bits(random.$bits(..)),
                2 => $real::from_bits(random.$bits(..) >> 4),
                _ => (1.0 + random.$real()) * (2.0 as $real).powi(random.i32(-20..20)),
            };
            for round in 0..2 * edges.len() {
                let [a, mut b] = [(); 2].map(|()| (0..4 * ITEMS).map(|_| draw()).collect::<Vec<_>>());
                b[..4].fill(edges[round / 2] * [0.75, -1.0][round % 2]);
                let buffers = [&a, &b, &a].map(|numbers| device.upload(numbers).unwrap());
                for entry in ENTRIES {
                    let kernel = loaded.module.kernel(entry).unwrap();
                    let mut called = a.clone();
                    // SAFETY: that is the function's type, and each buffer has four numbers for an item.
                    unsafe {
                        kernel.launch_map(ITEMS as u64, &buffers.each_ref().map(Into::into)).unwrap();
                        let map = library.get::<Exported<$real>>(entry.as_bytes()).unwrap();
                        map(ITEMS, a.as_ptr(), b.as_ptr(), called.as_mut_ptr());
                    }
                    let launched = buffers[2].to_vec().unwrap();
                    for (at, given) in [launched, called].into_iter().flat_map(|all| all.into_iter().enumerate()) {
                        let right = match entry {
                            "quotients" => a[at] / b[at],
                            "by_uniforms" => a[at] / b[at / ITEMS],
                            "by_constants" => a[at] / [-0.1, 7.0, -2.1, 15.0][at / ITEMS],
                            _ => a[at].sqrt(),
                        };
                        let is_same = given.to_bits() == right.to_bits() || given.is_nan() && right.is_nan();
                        assert!(is_same, "{entry} of {:e} and {:e}: {given:e}, not {right:e}", a[at], b[at]);
                    }
                }
            }
        }
    };
}

test!(of_floats, f32, u32, "float");
test!(of_doubles, f64, u64, "double");

#[test]
fn of_integers_by_an_argument() {
    const ITEMS: u64 = 100;
    let (folder, device) = (tempfile::tempdir().unwrap(), Device::open("cpu").unwrap());
    let source = folder.path().join("integers.c");
    // The first dividend counts up with the item, and the second is scattered.
    let text = "
        #define BOTH(type, n) *out++ = (type)(n) / (type)by, *out++ = (type)(n) % (type)by
        #define ALL(n) BOTH(unsigned long, n), BOTH(long, n), BOTH(unsigned, n), BOTH(int, n)
        void divide(unsigned long i, unsigned long start, unsigned long by, long *out) {
            out += 16 * i;
            ALL(start + i), ALL(start + (i ^ 21));
        }";
    std::fs::write(&source, text).unwrap();
    let kernel = load::maps(&source, &["divide"], &device, TARGET, 16).module.kernel("divide").unwrap();
    let out = device.zeroed::<i64>(16 * ITEMS as usize).unwrap();
    for by in [1, 2, 3, 49, 1000, 0x7fff_ffff, 0xffff_fffe, 0x1_0000_0007, -7i64 as u64] {
        let near_multiples = [1 << 31, 1 << 32].map(|limit: u64| limit / by * by);
        for middle in [0, 50, 1 << 31, 1 << 32, 1 << 63].into_iter().chain(near_multiples) {
            let start = middle.wrapping_sub(50);
            // SAFETY: each item has 16 words.
            unsafe { kernel.launch_map(ITEMS, &[start.into(), by.into(), (&out).into()]) }.unwrap();
            let all = |n: u64| {
                let (long, word, int) =
                    ([n, by].map(|it| it as i64), [n, by].map(|it| it as u32), [n, by].map(|it| it as i32));
                [
                    [n / by, n % by].map(|it| it as i64),
                    [long[0] / long[1], long[0] % long[1]],
                    [word[0] / word[1], word[0] % word[1]].map(i64::from),
                    [int[0] / int[1], int[0] % int[1]].map(i64::from),
                ]
            };
            let dividends = (0..ITEMS).flat_map(|i| [i, i ^ 21]).map(|i| start.wrapping_add(i));
            assert_eq!(out.to_vec().unwrap(), Vec::from_iter(dividends.flat_map(all).flatten()), "{start} / {by}");
        }
    }
}
