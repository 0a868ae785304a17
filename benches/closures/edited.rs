//! The program whose rebuilds are timed. Each edit replaces one of the numbers or the comment below.

fn weight(x: f32, sigma: f32) -> f32 {
    (-x * x / (2.0 * sigma * sigma)).exp()
}

fn main() -> kernlift::Result<()> {
    let device = kernlift::Device::default()?;
    // above
    let (input, sigma) = (device.upload(&[0.0, 1.0, 2.0])?, 1.5);
    let out = device.map(&input, move |x| weight(x, sigma) * 1000.0)?;
    println!("{:?}", (out.to_vec()?, 2000));
    Ok(())
}
