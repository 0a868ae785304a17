//! Matt and mirrored spheres under a sky.

use crate::{next_bits, unit_floats};

type Vector = [f32; 3];

fn moved(from: Vector, way: Vector, by: f32) -> Vector {
    [0, 1, 2].map(|axis| from[axis] + way[axis] * by)
}

fn tinted(a: Vector, b: Vector) -> Vector {
    [0, 1, 2].map(|axis| a[axis] * b[axis])
}

fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn unit(way: Vector) -> Vector {
    moved([0.0; 3], way, 1.0 / dot(way, way).sqrt())
}

fn any_way(bits: u64) -> Vector {
    let [height, turn] = unit_floats(bits);
    let (z, angle) = (2.0 * height - 1.0, std::f32::consts::TAU * turn);
    let radius = (1.0 - z * z).sqrt();
    [radius * angle.cos(), radius * angle.sin(), z]
}

fn light_along(mut way: Vector, count: u32, spheres: &[[f32; 8]], state: &mut u64) -> Vector {
    let (mut from, mut filter) = ([0.0; 3], [1.0; 3]);
    for _ in 0..6 {
        let (mut nearest, mut distance) = (None, 1e30);
        for k in 0..count {
            let [x, y, z, radius, ..] = at!(spheres[k as usize]);
            let to_centre = moved([x, y, z], from, -1.0);
            let along = dot(to_centre, way);
            let inside = along * along - dot(to_centre, to_centre) + radius * radius;
            if inside < 0.0 {
                continue;
            }
            let hit = along - inside.sqrt();
            if hit > 1e-3 && hit < distance {
                (nearest, distance) = (Some(k), hit);
            }
        }
        let Some(nearest) = nearest else {
            return tinted(filter, moved([0.75, 0.85, 1.0], [-0.25, -0.15, 0.0], way[1]));
        };
        let [x, y, z, _, red, green, blue, shine] = at!(spheres[nearest as usize]);
        from = moved(from, way, distance);
        let normal = unit(moved(from, [x, y, z], -1.0));
        way = match unit_floats(next_bits(state))[0] < shine {
            true => moved(way, normal, -2.0 * dot(way, normal)),
            false => unit(moved(normal, any_way(next_bits(state)), 0.999)),
        };
        filter = tinted(filter, [red, green, blue]);
    }
    [0.0; 3]
}

pub fn path_tracer(i: usize, side: usize, samples: u32, count: u32, spheres: &[[f32; 8]]) -> Vector {
    (0..samples).fold([0.0; 3], |sum, sample| {
        let mut state = (i as u64) << 32 | u64::from(sample) << 8;
        let [across, down] = unit_floats(next_bits(&mut state));
        let x = ((i % side) as f32 + across) / side as f32 - 0.5;
        let y = 0.5 - ((i / side) as f32 + down) / side as f32;
        moved(sum, light_along(unit([x, y, 1.0]), count, spheres, &mut state), 1.0 / samples as f32)
    })
}
