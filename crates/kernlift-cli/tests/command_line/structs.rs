//! Structs of buffers, numbers and further structs as arguments, from .npz files and from Rust.

use kernlift::{Bundle, Device, Struct};

use crate::Folder;

const SOURCE: &str = "
typedef struct { float gain; short offsets[2]; } Scale;
typedef struct { const float *values; int count; } Input;
typedef struct { char unused; Input *input; Scale scale; void *output; double total; } Job;
typedef struct { float *values; } Output;

void scale(Job *job) {
    Output *output = job->output;
    for (int i = 0; i < job->input->count; i++) {
        output->values[i] = job->input->values[i] * job->scale.gain + job->scale.offsets[i % 2];
        job->total += output->values[i];
    }
}

typedef struct { int *out; short step; double start; } Ramp;
void ramp(const Ramp *ramp) { for (int i = 0; i < 3; i++) ramp->out[i] = ramp->start + i * ramp->step; }
";

const JOB: &str = "job = {'input.values': np.float32([1, 2, 3]), 'input/count': 3, 'scale.gain': 0.5,
    'scale.offsets': np.int16([10, 20]), 'output.values': np.zeros(3, np.float32), 'total': 100.0}";

fn built() -> Folder {
    kernlift_test_tools::clang();
    let folder = Folder::new();
    folder.write("job.c", SOURCE);
    folder.kernlift("build job.c --loop scale --loop ramp --target cpu-sse,sm_75 -o job.klb").succeeds();
    folder
}

#[test]
fn fields_of_an_npz_file_go_by_name() {
    let folder = built();
    folder.numpy(&format!(
        "{JOB}
np.savez('cpu', **job)
np.savez_compressed('ptx-sim', **job)
for name, wrong in dict(name={{'scale.gian': 1.0}}, type={{'input.values': np.ones(3)}}, array={{'total': np.ones(2)}},
        length={{'scale.offsets': np.int16([1])}}, range={{'input/count': 1 << 40}}).items():
    np.savez(name, **job | wrong)"
    ));
    for device in ["cpu", "ptx-sim"] {
        folder
            .kernlift(&format!("run job.klb --loop scale --device {device} --repeat 2 -- inout={device}.npz"))
            .succeeds();
        let script =
            format!("job = np.load('{device}.npz'); print(job['output.values'], job['total'], job['input/count'])");
        assert_eq!(folder.numpy(&script), "[10.5 21.  11.5] 143.0 3");
    }
    folder.write("text.npz", "no archive");
    for (name, message) in [
        ("name", "`scale.gian` is no field of `Scale`, which has gain, offsets"),
        ("type", "its field `input.values` is `*const f32`, and the buffer holds f64"),
        ("array", "its field `total` is `f64`, and it got an array"),
        ("length", "its field `scale.offsets` is `[i16; 2]`, and the buffer has 2 bytes"),
        ("range", "its field `input.count` is `i32`, and `1099511627776` is not between"),
        ("text", "it is not a .npz file"),
    ] {
        folder.kernlift(&format!("run job.klb --loop scale --device cpu -- in={name}.npz")).fails(1, message);
    }
}

#[test]
fn without_debug_info_fields_go_in_order() {
    let folder = Folder::new();
    folder.write("job.c", SOURCE);
    let mut clang = std::process::Command::new(kernlift_test_tools::clang());
    kernlift_test_tools::run(clang.args(["-c", "-emit-llvm", "job.c"]).current_dir(&folder.0));
    folder.numpy(
        "np.savez('typed', np.zeros(3, np.int32), 5, 7.0)
np.savez('untyped', np.zeros(3, np.int32), np.int16(5), 7.0)
np.savez('short', np.zeros(3, np.int32), 5)",
    );
    let run = |rest: &str| folder.kernlift(&format!("run job.bc --loop ramp --device ptx-sim {rest}"));
    run("-- inout=typed.npz").succeeds();
    run("--wrap-kernels -- inout=untyped.npz").succeeds();
    run("-- inout=short.npz").fails(1, "its struct has 3 fields, which go in order, and it got 2");
    let script = "print(*(np.load(name + '.npz')['arr_0'] for name in ['typed', 'untyped']))";
    assert_eq!(folder.numpy(script), "[ 7 12 17] [ 7 12 17]");
}

#[test]
fn rust_nests_structs() -> kernlift::Result<()> {
    let bundle = Bundle::from_bytes(&built().read("job.klb")).unwrap();
    for name in ["cpu", "ptx-sim"] {
        let device = Device::open(name)?;
        let (values, out, total) = (device.upload(&[2f32, 4.0])?, device.zeroed::<f32>(2)?, device.zeroed::<f64>(1)?);
        let input = Struct::new().with("count", 2).with("values", &values);
        let job = Struct::new().with("input", &input).with("scale.gain", 1.5).with("total", &total);
        // SAFETY: the code was just built, and stays within these buffers.
        unsafe { device.load(&bundle)?.kernel("scale")?.launch_loop(&[(&job.with("output.values", &out)).into()]) }?;
        assert_eq!((out.to_vec()?, total.to_vec()?), (vec![3.0, 6.0], vec![9.0]));
    }
    Ok(())
}
