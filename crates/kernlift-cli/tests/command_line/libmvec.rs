//! `--math vendor` on the CPU.

use crate::Folder;

const SOURCE: &str = "#include <math.h>
void wave(int n, const double *x, double *y) {
    for (int i = 0; i < n; i++) y[i] = exp(x[i]) + pow(x[i], x[0]) + sinf(x[i]) + log(x[1]) + tgamma(x[i]);
}";

#[test]
fn each_width_calls_the_vector_functions_and_gives_the_same_bits() {
    kernlift_test_tools::clang();
    let folder = Folder::new();
    folder.write("wave.c", SOURCE);
    folder.numpy("np.save('x', np.linspace(0.5, 3, 77))");
    let widths = ["", "--vector-width 1", "--vector-width 2", "--vector-width 16"];
    for (at, width) in widths.iter().enumerate() {
        let arguments = format!("77 in=x.npy out={at}.npy:float64:77");
        folder
            .kernlift(&format!("run wave.c --loop wave --math vendor {width} --device cpu -- {arguments}"))
            .succeeds();
        assert_eq!(folder.read(&format!("{at}.npy")), folder.read("0.npy"));
    }
    let check = "import math; x = np.load('x.npy')
y = np.exp(x) + x ** x[0] + np.sin(np.float32(x)) + np.log(x[1]) + [math.gamma(it) for it in x]
print(np.abs(np.load('0.npy') - y).max() < 1e-6)";
    assert_eq!(folder.numpy(check), "True");

    for (target, symbols) in
        [("sse", "bN2v_exp bN4v_sinf"), ("avx2", "dN4v_exp dN4vv_pow"), ("avx512", "eN8v_exp eN16v_sinf")]
    {
        folder.kernlift(&format!("build wave.c --loop wave --math vendor --target cpu-{target} -o wave.so")).succeeds();
        let code = String::from_utf8_lossy(&folder.read("wave.so")).into_owned();
        assert!(symbols.split(' ').chain(["libmvec.so.1"]).all(|symbol| code.contains(symbol)), "{target}");
    }
}
