//! Traces paths through a scene that the host builds, whose materials are `dyn` objects.
//!
//!     cargo kernlift run --release --example path_tracer [OUTPUT.ppm [WIDTH]]

use std::ops::{Add, Mul, Sub};
use std::process::ExitCode;
use std::time::Instant;

use kernlift::Device;

const SAMPLES: u32 = 16;
const BOUNCES: u32 = 6;

#[derive(Clone, Copy)]
struct Vector([f32; 3]);

impl Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self([0, 1, 2].map(|axis| self.0[axis] + other.0[axis]))
    }
}

impl Sub for Vector {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self([0, 1, 2].map(|axis| self.0[axis] - other.0[axis]))
    }
}

impl Mul<f32> for Vector {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self(self.0.map(|part| part * factor))
    }
}

impl Vector {
    fn tinted(self, colour: Self) -> Self {
        Self([0, 1, 2].map(|axis| self.0[axis] * colour.0[axis]))
    }

    fn dot(self, other: Self) -> f32 {
        self.tinted(other).0.into_iter().sum()
    }

    fn unit(self) -> Self {
        self * (1.0 / self.dot(self).sqrt())
    }
}

/// A linear congruential generator.
struct Random(u64);

impl Random {
    fn for_pixel(index: usize) -> Self {
        let spread = (index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Self(spread ^ spread >> 29)
    }

    /// From 0 up to 1.
    fn fraction(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 40) as f32 / (1 << 24) as f32
    }

    fn direction(&mut self) -> Vector {
        loop {
            let point = Vector([(); 3].map(|()| 2.0 * self.fraction() - 1.0));
            if (1e-6..=1.0).contains(&point.dot(point)) {
                return point.unit();
            }
        }
    }
}

struct Hit {
    point: Vector,
    normal: Vector,
    incoming: Vector,
}

trait Material: Sync {
    /// The colour, and where the path goes on. A light ends it.
    fn scatter(&self, hit: &Hit, random: &mut Random) -> (Vector, Option<Vector>);
}

struct Matte(Vector);

impl Material for Matte {
    fn scatter(&self, hit: &Hit, random: &mut Random) -> (Vector, Option<Vector>) {
        (self.0, Some(hit.normal + random.direction() * 0.999))
    }
}

struct Metal {
    colour: Vector,
    roughness: f32,
}

impl Material for Metal {
    fn scatter(&self, hit: &Hit, random: &mut Random) -> (Vector, Option<Vector>) {
        let mirrored = hit.incoming - hit.normal * (2.0 * hit.incoming.dot(hit.normal));
        (self.colour, Some(mirrored + random.direction() * self.roughness))
    }
}

struct Light(Vector);

impl Material for Light {
    fn scatter(&self, _: &Hit, _: &mut Random) -> (Vector, Option<Vector>) {
        (self.0, None)
    }
}

/// Squares of two other materials.
struct Chequered([Box<dyn Material>; 2]);

impl Material for Chequered {
    fn scatter(&self, hit: &Hit, random: &mut Random) -> (Vector, Option<Vector>) {
        let [x, _, z] = hit.point.0;
        self.0[((x.floor() + z.floor()) as i32 & 1) as usize].scatter(hit, random)
    }
}

struct Sphere {
    centre: Vector,
    radius: f32,
    material: Box<dyn Material>,
}

impl Sphere {
    fn distance(&self, from: Vector, direction: Vector) -> Option<f32> {
        let offset = self.centre - from;
        let along = offset.dot(direction);
        let half_chord_squared = self.radius * self.radius - (offset.dot(offset) - along * along);
        Some(along - half_chord_squared.sqrt()).filter(|&distance| distance > 1e-2)
    }
}

fn scene() -> Vec<Sphere> {
    let sphere = |centre, radius, material| Sphere { centre: Vector(centre), radius, material };
    let floor = Chequered([Box::new(Matte(Vector([0.8; 3]))), Box::new(Matte(Vector([0.15, 0.2, 0.3])))]);
    vec![
        sphere([0.0, -101.0, 5.0], 100.0, Box::new(floor)),
        sphere([-2.1, 0.0, 5.5], 1.0, Box::new(Matte(Vector([0.8, 0.25, 0.2])))),
        sphere([0.0, 0.0, 6.0], 1.0, Box::new(Metal { colour: Vector([0.9; 3]), roughness: 0.0 })),
        sphere([2.1, 0.0, 5.5], 1.0, Box::new(Metal { colour: Vector([0.9, 0.7, 0.3]), roughness: 0.3 })),
        sphere([0.8, -0.7, 4.2], 0.3, Box::new(Light(Vector([3.0, 2.6, 1.8])))),
    ]
}

fn trace(scene: &[Sphere], mut direction: Vector, random: &mut Random) -> Vector {
    let (mut point, mut tint) = (Vector([0.0, 0.3, 0.0]), Vector([1.0; 3]));
    for _ in 0..BOUNCES {
        direction = direction.unit();
        let hits = scene.iter().filter_map(|sphere| Some((sphere.distance(point, direction)?, sphere)));
        let Some((distance, sphere)) = hits.min_by(|a, b| a.0.total_cmp(&b.0)) else {
            return tint.tinted(Vector([0.75, 0.85, 1.0]) - Vector([0.5, 0.35, 0.1]) * direction.0[1]);
        };
        point = point + direction * distance;
        let hit = Hit { point, normal: (point - sphere.centre).unit(), incoming: direction };
        let (colour, onward) = sphere.material.scatter(&hit, random);
        tint = tint.tinted(colour);
        let Some(onward) = onward else { return tint };
        direction = onward;
    }
    Vector([0.0; 3])
}

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let mut args = std::env::args_os().skip(1);
    let output = args.next().unwrap_or("path_tracer.ppm".into());
    let width = args.next().map_or(Ok(192), |text| text.to_string_lossy().parse::<u16>());
    let width = usize::from(width.map_err(|_| "the width must be 0 to 65535")?);
    let (height, scene) = (width * 9 / 16, scene());

    let pixel = |[x, y]: [usize; 2]| {
        let (mut random, mut sum) = (Random::for_pixel(y * width + x), Vector([0.0; 3]));
        for _ in 0..SAMPLES {
            let right = x as f32 + random.fraction() - width as f32 / 2.0;
            let up = height as f32 / 2.0 - y as f32 - random.fraction();
            sum = sum + trace(&scene, Vector([right, up, 0.7 * width as f32]), &mut random);
        }
        sum.0.map(|light| (255.0 * (light / SAMPLES as f32).sqrt()) as u8)
    };
    let device = Device::default()?;
    let start = Instant::now();
    let (picture, time) = (device.map([0..width, 0..height], pixel)?.to_vec()?, start.elapsed());

    // All its arithmetic is exact, so every level must agree.
    if let Some(wrong) = (0..picture.len()).find(|&i| picture[i] != pixel([i % width, i / width])) {
        return Err(format!("pixel {wrong} differs from the host's").into());
    }
    let file = [format!("P6\n{width} {height}\n255\n").as_bytes(), picture.as_flattened()].concat();
    std::fs::write(&output, file).map_err(|error| format!("cannot write {}: {error}", output.display()))?;
    let (name, device) = (output.display(), &device.info().name);
    println!("{name}: {width}x{height} pixels in {time:.1?} on {device}; every pixel equals the host's");
    Ok(())
}
