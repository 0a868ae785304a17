pub fn weight(x: f32, sigma: f32) -> f32 {
    1.0 / (1.0 + x * x / sigma)
}

/// Two of these have the same code, which an optimiser would merge.
pub fn curve(name: &str) -> fn(f32) -> f32 {
    fn twice(x: f32) -> f32 {
        x * 2.0
    }
    match name {
        "twice" => twice,
        "double" => |x| x * 2.0,
        _ => f32::abs,
    }
}

pub fn boxed(sigma: f32) -> Box<dyn Fn(f32) -> f32 + Sync> {
    Box::new(move |x| weight(x, sigma))
}
