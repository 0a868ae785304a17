// A camera, rotations and inverses.
// words: 3
use more_crates::cgmath::*;
use more_crates::{Input, floats};

more_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 3] {
    let [a, b, c] = [(); 3].map(|()| Vector3::from([(); 3].map(|()| input.between(-9.0, 9.0) as f32)));
    let view =
        frustum(-1.0, 1.0, -1.0, 1.0, 0.1, 50.0) * Matrix4::look_at_rh(Point3::from_vec(a), Point3::from_vec(b), c);
    let turn = Quaternion::from_sv(1.0, a).normalize().nlerp(Quaternion::between_vectors(b, c), 0.4);
    let pose = Decomposed { scale: 2.0, rot: turn, disp: c }.inverse_transform().unwrap();
    [
        floats(AsRef::<[f32; 16]>::as_ref(&view.invert().unwrap())),
        floats(AsRef::<[f32; 4]>::as_ref(&Quaternion::from(Matrix3::from(turn)))),
        floats(AsRef::<[f32; 3]>::as_ref(&pose.transform_point(Point3::from_vec(a.cross(b))))),
    ]
}
