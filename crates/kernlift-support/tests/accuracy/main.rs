//! A quick form of the `accuracy` example, and the results that must be exact.

mod functions;
mod measure;
mod samples;

use functions::Function;
use measure::Meter;
use samples::Precision;

#[path = "."]
mod single {
    use kernlift_support::{
        __kernlift___divsc3 as complex_divide, __kernlift___mulsc3 as complex_multiply,
        __kernlift_lgammaf_r as lgamma_r,
    };

    type F = f32;
    const PRECISION: super::Precision = super::Precision::Single;

    macro_rules! c_name {
        ($name:ident) => {
            concat!(stringify!($name), "f")
        };
    }

    mod exact;
}

#[path = "."]
mod double {
    use kernlift_support::{
        __kernlift___divdc3 as complex_divide, __kernlift___muldc3 as complex_multiply, __kernlift_lgamma_r as lgamma_r,
    };

    type F = f64;
    const PRECISION: super::Precision = super::Precision::Double;

    macro_rules! c_name {
        ($name:ident) => {
            stringify!($name)
        };
    }

    #[allow(clippy::duplicate_mod)]
    mod exact;
}

fn assert_within_bounds(precision: Precision) {
    let mut failures = Vec::new();
    for function in functions::all() {
        let worst = Meter::new(&function, precision).sample(40_000);
        if worst.ulps > precision.pick(function.bounds[0], function.bounds[1]) {
            failures.push(format!("{}{:?} is off by {} ulps", function.name, worst.arguments, worst.ulps));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn float_functions_are_within_their_bounds() {
    assert_within_bounds(Precision::Single);
}

#[test]
fn double_functions_are_within_their_bounds() {
    assert_within_bounds(Precision::Double);
}

#[test]
fn the_meter_sees_a_known_error() {
    let exp = functions::all().into_iter().find(|function| function.name == "exp").unwrap();
    let wrong = Function { single: |_, _| 1f32.next_up().next_up(), double: |_, _| 1f64.next_up().next_up(), ..exp };
    for precision in [Precision::Single, Precision::Double] {
        let meter = Meter::new(&wrong, precision);
        assert_eq!(meter.at(0.0, 0.0).ulps, 2.0);
        for x in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 800.0] {
            assert_eq!(meter.at(x, 0.0).ulps, f64::INFINITY);
        }
    }
}
