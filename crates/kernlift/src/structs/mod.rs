//! Structs as arguments: buffers, numbers and further structs, by the names of their fields.

mod built;

pub(crate) use built::{Built, may_lead_to_struct};

use crate::argument::Value;
use crate::{Arg, Error};

/// Building a struct recurses for each one within it, and the names may come from a file.
const MOST_DEPTH: usize = 64;

/// The fields of a struct that an entry takes by pointer. `(&fields).into()` is the argument.
///
/// Fields go by name where the entry has debug info, and those left out are zero or null. Otherwise they go in order.
/// A buffer that is given for a number or an array within the struct is copied in, and back after the launch.
///
/// ```no_run
/// # fn launch(device: kernlift::Device, add_up: kernlift::Kernel) -> kernlift::Result<()> {
/// use kernlift::Struct;
///
/// // typedef struct { const float *values; int count; } Input;
/// // typedef struct { Input *input; double total; } Job;
/// let (values, total) = (device.upload(&[1.0f32, 2.0])?, device.zeroed::<f64>(1)?);
/// let input = Struct::new().with("values", &values).with("count", 2);
/// let job = Struct::new().with("input", &input).with("total", &total);
/// // SAFETY: `add_up(Job *)` reads only `count` values.
/// unsafe { add_up.launch_loop(&[(&job).into()]) }?;
/// assert_eq!(total.to_vec()?, [3.0]);
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug, Default)]
pub struct Struct<'a> {
    fields: Vec<(&'a str, Arg<'a>)>,
}

impl<'a> Struct<'a> {
    /// A struct with no field given.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a field. A `name` such as `instance.m` is one of a further struct.
    #[must_use]
    pub fn with(mut self, name: &'a str, value: impl Into<Arg<'a>>) -> Self {
        self.fields.push((name, value.into()));
        self
    }

    /// `depth` counts the structs that lead to this one, and itself.
    fn members(&self, depth: usize) -> Result<Members<'a>, Problem> {
        let mut members = Members::new();
        self.fields.iter().try_for_each(|&(name, Arg(value))| add(&mut members, name, value, depth))?;
        Ok(members)
    }
}

type Members<'a> = Vec<(&'a str, Member<'a>)>;

enum Member<'a> {
    Value(Value<'a>),
    Struct(Members<'a>),
}

fn add<'a>(members: &mut Members<'a>, path: &'a str, value: Value<'a>, depth: usize) -> Result<(), Problem> {
    if depth > MOST_DEPTH {
        return Err(Problem::Unfit(format!("its structs are nested more than {MOST_DEPTH} deep")));
    }
    match (path.split_once('.'), value) {
        (Some((name, rest)), _) => match members.iter_mut().find(|(own, _)| *own == name) {
            Some((_, Member::Struct(inner))) => add(inner, rest, value, depth + 1)?,
            _ => {
                let mut inner = Members::new();
                add(&mut inner, rest, value, depth + 1)?;
                members.push((name, Member::Struct(inner)));
            }
        },
        (None, Value::Struct(inner)) => members.push((path, Member::Struct(inner.members(depth + 1)?))),
        (None, _) => members.push((path, Member::Value(value))),
    }
    Ok(())
}

pub(crate) enum Problem {
    /// It completes "the parameter is of this type, but".
    Unfit(String),
    Device(Error),
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self::Device(error)
    }
}
