use kernlift::{Device, Plain, Result};

/// ```
/// let device = kernlift::Device::default()?;
/// assert_eq!(launching::weights(&device, &[2.0], 4.0)?, [0.5]);
/// assert_eq!(launching::apply(&device, &[2, 3], |x| x * 7)?, [14, 21]);
/// # Ok::<(), kernlift::Error>(())
/// ```
pub fn weights(device: &Device, input: &[f32], sigma: f32) -> Result<Vec<f32>> {
    device.map(input, move |x| weights::weight(x, sigma))?.to_vec()
}

pub fn apply<T: Plain>(device: &Device, input: &[T], function: impl Fn(T) -> T + Sync) -> Result<Vec<T>> {
    device.map(input, function)?.to_vec()
}

pub fn pause(sleeps: bool) -> fn() {
    if sleeps { || kernlift::sleep(0) } else { kernlift::fence }
}

#[test]
fn functions_from_another_crate_are_chosen() {
    let device = Device::default().unwrap();
    for (name, expected) in [("twice", -6.0), ("double", -6.0), ("abs", 3.0)] {
        assert_eq!(apply(&device, &[-3.0], weights::curve(name)), Ok(vec![expected]));
    }
    assert_eq!(apply(&device, &[2.0], weights::boxed(4.0)), Ok(vec![0.5]));
}
