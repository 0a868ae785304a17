//! How much a neighbour counts in a bilateral filter. Nothing here knows of kernlift.

use std::ops::{Add, Div, Mul, Neg, Sub};

pub trait Real:
    Copy
    + From<u8>
    + From<i16>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    fn exp(self) -> Self;
    fn to_level(self) -> u8;
}

macro_rules! impl_real {
    ($($float:ty),*) => {$(
        impl Real for $float {
            fn exp(self) -> Self {
                <$float>::exp(self)
            }

            fn to_level(self) -> u8 {
                (self + 0.5) as u8
            }
        }
    )*};
}
impl_real!(f32, f64);

/// A Gaussian of a neighbour's distance in space, times one of its distance in colour.
pub struct Falloff<T> {
    space: T,
    colour: T,
}

impl<T: Real> Falloff<T> {
    pub fn new(sigma_space: T, sigma_colour: T) -> Self {
        let rate = |sigma: T| T::from(1u8) / (T::from(2u8) * sigma * sigma);
        Self { space: rate(sigma_space), colour: rate(sigma_colour) }
    }

    /// Both distances are squared.
    pub fn weight(&self, space: T, colour: T) -> T {
        (-(space * self.space + colour * self.colour)).exp()
    }
}
