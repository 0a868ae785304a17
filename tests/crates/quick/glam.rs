// Transforms, inverses, quaternions and masks, which glam writes with SSE2 intrinsics.
// words: 7
use quick_crates::glam::*;
use quick_crates::{Input, digest, floats};

quick_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 7] {
    let [a, b, c, d] = [(); 4].map(|()| Vec4::from_array([(); 4].map(|()| input.between(-9.0, 9.0) as f32)));
    let (turn, other) = (Quat::from_vec4(a).normalize(), Quat::from_vec4(b).normalize());
    let model = Mat4::from_scale_rotation_translation(c.xyz().abs() + 1.0, turn, d.xyz());
    let (scale, rotation, _) = model.to_scale_rotation_translation();
    let affine = Affine3A::from_mat4(model).inverse() * Affine3A::from_quat(other);
    let (ray, normal) = (Vec3A::from_vec4(c).normalize(), Vec3A::from_vec4(a).cross(Vec3A::from_vec4(b)).normalize());
    let general = Mat4::from_cols(a, b, c, d);
    let rounded = Vec4::select(a.cmplt(b), c.floor(), d.round()).clamp(Vec4::splat(-5.0), a.ceil().abs());
    [
        floats(&(general.inverse() * model.transpose()).to_cols_array()),
        floats(&(rotation * other.lerp(turn, 0.3) * scale).to_array()),
        floats(&affine.transform_point3a(ray.reflect(normal) + ray.refract(normal, 0.7)).to_array()),
        floats(&[
            general.determinant(),
            a.max_element(),
            b.distance(c),
            Mat2::from_cols(a.xy(), b.zw()).inverse().x_axis.y,
        ]),
        floats(&(general.as_dmat4().inverse() * d.as_dvec4()).to_array()),
        floats(&(rounded + a.signum() * b.fract() + c.mul_add(d, a) + a % b).to_array()),
        digest((a.cmpge(d).bitmask(), (b * 100.0).as_ivec4().rem_euclid(IVec4::splat(7)), c.abs().as_uvec4())),
    ]
}
