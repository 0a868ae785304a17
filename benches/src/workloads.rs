//! The arguments and sizes with which each file of `kernels` is timed.

use bytemuck::Pod;
use kernlift::{Arg, Buffer, Device, Grid, Plain, Result};

const ROUNDING: f64 = 1e-5;
/// Where one rounding can send a point or a ray elsewhere.
const CHAOS: f64 = 2e-2;

pub const NAMES: [&str; 12] = [
    "stream",
    "stencil",
    "bilateral",
    "black_scholes",
    "n_body",
    "mandelbrot",
    "monte_carlo",
    "sha256",
    "hodgkin_huxley",
    "sparse_product",
    "matrix_product",
    "path_tracer",
];

pub struct Workload {
    pub shape: Shape,
    /// The last is the output.
    pub values: Vec<Value>,
    /// How far an output may be from the reference, relative to its norm.
    pub tolerance: f64,
}

#[derive(Clone, Copy)]
pub enum Shape {
    Items(usize),
    Grid(Grid),
}

pub enum Value {
    Int(usize),
    Float(f32),
    Double(f64),
    Bytes(Buffer<u8>),
    Words(Buffer<u32>),
    Floats(Buffer<f32>),
    Doubles(Buffer<f64>),
}

impl Value {
    pub fn arg(&self) -> Arg<'_> {
        match self {
            Self::Int(number) => (*number).into(),
            Self::Float(number) => (*number).into(),
            Self::Double(number) => (*number).into(),
            Self::Bytes(buffer) => buffer.into(),
            Self::Words(buffer) => buffer.into(),
            Self::Floats(buffer) => buffer.into(),
            Self::Doubles(buffer) => buffer.into(),
        }
    }

    /// A number's bits or a buffer's address, with the size of either in bytes.
    pub fn word(&self) -> (u64, usize) {
        match self {
            Self::Int(number) => (*number as u64, 4),
            Self::Float(number) => (number.to_bits().into(), 4),
            Self::Double(number) => (number.to_bits(), 8),
            Self::Bytes(buffer) => (buffer.address(), buffer.len()),
            Self::Words(buffer) => (buffer.address(), 4 * buffer.len()),
            Self::Floats(buffer) => (buffer.address(), 4 * buffer.len()),
            Self::Doubles(buffer) => (buffer.address(), 8 * buffer.len()),
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Float(_) | Self::Double(_))
    }
}

impl Workload {
    pub fn new(name: &str, device: &Device) -> Result<Self> {
        use Value::{Bytes, Double, Doubles, Float, Floats, Int, Words};
        let mut random = Inputs { device, numbers: fastrand::Rng::with_seed(1) };
        let size = |on_cpu: usize, on_gpu: usize| if device.info().name == "cpu" { on_cpu } else { on_gpu };
        let output = |length| device.zeroed(length).map(Floats);
        let map = |items, values, tolerance| Self { shape: Shape::Items(items), values, tolerance };
        Ok(match name {
            "stream" => {
                let items = size(1 << 25, 1 << 26);
                let [x, y] = [random.floats(items, -1.0, 1.0)?, random.floats(items, -1.0, 1.0)?];
                map(items, vec![Float(0.3), x, y, output(items)?], ROUNDING)
            }
            "stencil" => {
                let [width, height, depth] = [500, 500, size(64, 250)];
                let items = width * height * depth;
                let heat = random.floats(items, 0.0, 1.0)?;
                map(items, vec![Int(width), Int(height), Int(depth), heat, output(items)?], ROUNDING)
            }
            "bilateral" => {
                let (side, items) = (size(400, 2048), size(400, 2048).pow(2));
                let rgb = Bytes(random.buffer(3 * items, |numbers| numbers.u8(64..192))?);
                let values = vec![Int(side), Int(side), Int(5), Float(3.0), Float(40.0), rgb, output(3 * items)?];
                map(items, values, ROUNDING)
            }
            "black_scholes" => {
                let items = size(1 << 22, 1 << 25);
                let [prices, strikes] = [random.floats(items, 20.0, 200.0)?, random.floats(items, 20.0, 200.0)?];
                let years = random.floats(items, 0.25, 10.0)?;
                map(items, vec![Float(0.02), Float(0.3), prices, strikes, years, output(2 * items)?], ROUNDING)
            }
            "n_body" => {
                let items = size(1 << 13, 1 << 16);
                map(items, vec![Int(items), random.floats(4 * items, 0.0, 1.0)?, output(3 * items)?], ROUNDING)
            }
            "mandelbrot" => {
                let (side, items) = (size(1024, 4096), size(1024, 4096).pow(2));
                map(items, vec![Int(side), Int(500), output(items)?], CHAOS)
            }
            "monte_carlo" => {
                let items = size(1 << 17, 1 << 21);
                map(items, vec![Int(500), output(items)?], 1e-4)
            }
            "sha256" => {
                let items = size(1 << 17, 1 << 21);
                let messages = Words(random.buffer(8 * items, |numbers| numbers.u32(..))?);
                map(items, vec![Int(8), messages, Words(device.zeroed(8 * items)?)], 0.0)
            }
            "hodgkin_huxley" => {
                let items = size(1 << 20, 1 << 23);
                let voltages = Doubles(random.buffer(items, |numbers| numbers.f64() * 120.0 - 80.0)?);
                let gates = Doubles(random.buffer(3 * items, |numbers| numbers.f64())?);
                map(items, vec![Int(items), Double(0.025), voltages, gates, Doubles(device.zeroed(3 * items)?)], 1e-12)
            }
            "sparse_product" => {
                let rows = size(1 << 20, 1 << 22);
                map(rows, random.sparse_product(rows)?, ROUNDING)
            }
            "matrix_product" => {
                let tiles = size(56, 128);
                let (grid, side) = (Grid::new([tiles as u32, tiles as u32, 1], [16, 16, 1]), 16 * tiles);
                let [a, b] = [random.floats(side * side, -1.0, 1.0)?, random.floats(side * side, -1.0, 1.0)?];
                let values = vec![Int(side), a, b, output(side * side)?];
                Self { shape: Shape::Grid(grid), values, tolerance: ROUNDING }
            }
            "path_tracer" => {
                let (side, items, spheres) = (size(256, 1024), size(256, 1024).pow(2), random.spheres(24));
                let (count, spheres) = (Int(spheres.len()), Floats(device.upload(spheres.as_flattened())?));
                map(items, vec![Int(side), Int(16), count, spheres, output(3 * items)?], CHAOS)
            }
            _ => unreachable!("each name has a workload"),
        })
    }

    /// The same, with doubles in place of floats.
    pub fn widened(name: &str, device: &Device) -> Result<Self> {
        let mut workload = Self::new(name, device)?;
        for value in &mut workload.values {
            match value {
                Value::Float(number) => *value = Value::Double((*number).into()),
                Value::Floats(buffer) => *value = Value::Doubles(device.upload(&as_doubles(buffer)?)?),
                _ => {}
            }
        }
        Ok(workload)
    }

    /// Leaves zeros, so that the next side cannot pass by doing nothing.
    pub fn take_output(&mut self) -> Result<Vec<f64>> {
        fn take<T: Plain + Pod + Into<f64>>(buffer: &mut Buffer<T>) -> Result<Vec<f64>> {
            as_doubles(buffer).and_then(|values| buffer.fill_zero().map(|()| values))
        }
        match self.values.last_mut() {
            Some(Value::Words(output)) => take(output),
            Some(Value::Floats(output)) => take(output),
            Some(Value::Doubles(output)) => take(output),
            _ => unreachable!("the last argument is the output"),
        }
    }
}

fn as_doubles<T: Plain + Into<f64>>(buffer: &Buffer<T>) -> Result<Vec<f64>> {
    Ok(buffer.to_vec()?.into_iter().map(T::into).collect())
}

struct Inputs<'a> {
    device: &'a Device,
    numbers: fastrand::Rng,
}

impl Inputs<'_> {
    fn buffer<T: Plain>(&mut self, length: usize, draw: impl Fn(&mut fastrand::Rng) -> T) -> Result<Buffer<T>> {
        self.device.upload(&(0..length).map(|_| draw(&mut self.numbers)).collect::<Vec<_>>())
    }

    fn floats(&mut self, length: usize, low: f32, high: f32) -> Result<Value> {
        self.buffer(length, |numbers| low + numbers.f32() * (high - low)).map(Value::Floats)
    }

    /// A row has 4 to 27 entries, within 4,096 columns of the diagonal.
    fn sparse_product(&mut self, rows: usize) -> Result<Vec<Value>> {
        let (mut starts, mut columns) = (vec![0], Vec::new());
        for row in 0..rows as u32 {
            let band = row.saturating_sub(4096)..(row + 4096).min(rows as u32);
            columns.extend((0..self.numbers.u32(4..28)).map(|_| self.numbers.u32(band.clone())));
            starts.push(columns.len() as u32);
        }
        let [values, vector] = [self.floats(columns.len(), -1.0, 1.0)?, self.floats(rows, -1.0, 1.0)?];
        let [starts, columns] = [self.device.upload(&starts)?, self.device.upload(&columns)?].map(Value::Words);
        Ok(vec![starts, columns, values, vector, Value::Floats(self.device.zeroed(rows)?)])
    }

    /// The first is the ground.
    fn spheres(&mut self, count: usize) -> Vec<[f32; 8]> {
        let mut between = |low: f32, high: f32| low + self.numbers.f32() * (high - low);
        let ranges =
            [(-4.0, 4.0), (-1.0, 3.0), (6.0, 12.0), (0.4, 1.0), (0.3, 1.0), (0.3, 1.0), (0.3, 1.0), (-1.0, 1.0)];
        let others = (1..count).map(|_| ranges.map(|(low, high)| between(low, high)));
        [[0.0, -102.0, 9.0, 100.0, 0.6, 0.6, 0.6, 0.0]].into_iter().chain(others).collect()
    }
}
