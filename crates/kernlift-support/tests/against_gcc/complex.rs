use fastrand::Rng;
use kernlift_support::*;

type Function = extern "C" fn(f64, f64) -> Complex<f64>;

const FUNCTIONS: [(&str, Function); 16] = [
    ("cproj", __kernlift_cproj),
    ("csqrt", __kernlift_csqrt),
    ("cexp", __kernlift_cexp),
    ("clog", __kernlift_clog),
    ("csin", __kernlift_csin),
    ("ccos", __kernlift_ccos),
    ("ctan", __kernlift_ctan),
    ("csinh", __kernlift_csinh),
    ("ccosh", __kernlift_ccosh),
    ("ctanh", __kernlift_ctanh),
    ("casin", __kernlift_casin),
    ("cacos", __kernlift_cacos),
    ("catan", __kernlift_catan),
    ("casinh", __kernlift_casinh),
    ("cacosh", __kernlift_cacosh),
    ("catanh", __kernlift_catanh),
];

/// In each part, from glibc's.
const ULPS: u64 = 8;

fn parts() -> Vec<f64> {
    let mut rng = Rng::with_seed(1);
    let special =
        [0.0, 1e-300, 1e-20, 0.6, 0.8, 1.0, 2.0, 30.0, 710.0, 1400.0, 1e20, f64::MAX, f64::INFINITY, f64::NAN];
    let random: Vec<_> = (0..60).map(|_| rng.f64() * 2f64.powi(rng.i32(-6..7))).collect();
    special.into_iter().chain(random).flat_map(|x| [x, -x]).collect()
}

#[test]
fn functions_are_close_to_glibcs_and_keep_its_special_values() {
    let (parts, mut failures) = (parts(), Vec::new());
    for (name, function) in FUNCTIONS {
        // SAFETY: a `double complex` is passed as its two parts.
        let reference: Function = unsafe { crate::reference(name) };
        for (x, y) in parts.iter().flat_map(|&x| parts.iter().map(move |&y| (x, y))) {
            let (ours, theirs) = (function(x, y), reference(x, y));
            // Annex G leaves some signs open where an argument is not finite.
            let has_open_signs = x.is_nan()
                || y.is_nan()
                || x.is_infinite() && y.is_infinite()
                || theirs.re.is_nan()
                || theirs.im.is_nan();
            let bits = |part: f64| if has_open_signs { part.abs() } else { part }.to_bits();
            let agree = |a: f64, b: f64| a.is_nan() && b.is_nan() || bits(a).abs_diff(bits(b)) <= ULPS;
            if !agree(ours.re, theirs.re) || !agree(ours.im, theirs.im) {
                failures.push(format!("{name}({x:?}, {y:?}): {ours:?}, not {theirs:?}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
