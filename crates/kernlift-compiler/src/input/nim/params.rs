//! What a proc's parameters are in Nim, beyond what the debug info of its C tells.

use kernlift_llvm::Function;

use super::runtime;

/// The attribute that holds, for each parameter, how a buffer may be accessed through it, and its type.
const DESCRIPTION: &str = "kernlift.nim_params";

/// Where Nim returns a large result.
const RESULT: &str = "Result";

pub struct NimParam {
    pub name: String,
    /// Unknown for a proc that was found by its `exportc` symbol.
    pub type_name: Option<String>,
    pub role: NimRole,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NimRole {
    Plain,
    ReadOnly,
    /// Of the `openArray` before it.
    Length,
    /// It holds a `seq`, a `string`, a `ref` or a closure, which only the device's heap can.
    Managed,
    Result,
}

pub(super) fn describe(function: Function, description: &str) {
    function.attributes().set_string(DESCRIPTION, &format!("{description}\t"));
}

pub(super) fn mark(function: Function) {
    describe(function, "");
}

impl NimParam {
    /// `None` unless `function` is Nim's.
    pub fn of(function: Function, name_in_c: &str) -> Option<Self> {
        let description = function.attributes().string(DESCRIPTION)?;
        if name_in_c == RESULT {
            return Some(Self { name: String::new(), type_name: None, role: NimRole::Result });
        }
        let (name, position, is_length) = runtime::parameter(name_in_c)?;
        let (access, type_name) = description.split('\t').nth(position).and_then(|it| it.split_once(' ')).unzip();
        let role = match access {
            _ if is_length => NimRole::Length,
            Some("read") => NimRole::ReadOnly,
            Some("none") => NimRole::Managed,
            _ => NimRole::Plain,
        };
        Some(Self { name: name.to_owned(), type_name: type_name.map(str::to_owned), role })
    }
}
