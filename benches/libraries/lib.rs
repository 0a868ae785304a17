//! A kernel that reaches into published crates, for the time that it takes to compile.

use glam::{Quat, Vec3};
use sha2::{Digest, Sha256};

/// Turns each point about an axis that its hash gives.
pub fn scatter(i: usize, angle: f32, points: &mut [[f32; 3]]) {
    let digest = Sha256::digest(points[i].map(f32::to_le_bytes).as_flattened());
    let axis = Vec3::from([0, 1, 2].map(|at| f32::from(digest[at]) - 127.5)).normalize();
    points[i] = (Quat::from_axis_angle(axis, angle) * Vec3::from(points[i])).to_array();
}
