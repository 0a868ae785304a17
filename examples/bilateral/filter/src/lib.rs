//! A bilateral filter, which smooths a picture and keeps its edges. Nothing here knows of kernlift.

use bilateral_weight::{Falloff, Real};

pub type Pixel = [u8; 3];

/// The smoothed value of pixel `i`, in a picture whose rows are `width` long.
pub fn smooth<T: Real>(
    i: usize,
    picture: &[Pixel],
    width: usize,
    radius: i16,
    sigma_space: T,
    sigma_colour: T,
) -> Pixel {
    let falloff = Falloff::new(sigma_space, sigma_colour);
    let (x, y, height) = (i % width, i / width, picture.len() / width);
    let nearest =
        |at: usize, step: i16, size: usize| (at as isize + step as isize).clamp(0, size as isize - 1) as usize;
    let centre = picture[i].map(T::from);
    let zero = T::from(0u8);
    let (mut sums, mut total) = ([zero; 3], zero);
    for dy in -radius..=radius {
        for dx in -radius..=radius {
            let neighbour = picture[nearest(y, dy, height) * width + nearest(x, dx, width)].map(T::from);
            let [r, g, b] = [0, 1, 2].map(|channel| neighbour[channel] - centre[channel]);
            let (dx, dy) = (T::from(dx), T::from(dy));
            let weight = falloff.weight(dx * dx + dy * dy, r * r + g * g + b * b);
            sums = [0, 1, 2].map(|channel| sums[channel] + weight * neighbour[channel]);
            total = total + weight;
        }
    }
    sums.map(|sum| (sum / total).to_level())
}

pub fn smooth_f32(i: usize, picture: &[Pixel], width: usize, radius: i16, space: f32, colour: f32, out: &mut [Pixel]) {
    out[i] = smooth(i, picture, width, radius, space, colour);
}

pub fn smooth_f64(i: usize, picture: &[Pixel], width: usize, radius: i16, space: f64, colour: f64, out: &mut [Pixel]) {
    out[i] = smooth(i, picture, width, radius, space, colour);
}
