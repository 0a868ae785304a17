//! Functions over memory. OpenCL 1.2 has no generic pointers, so each is written once for each choice of spaces.

use kernlift_llvm::Inst;

use super::body::Body;
use super::pointers::{Form, Space};
use super::unit::Unit;
use super::values::call;

pub struct Routine<'a> {
    pub name: String,
    pub result: &'a str,
    /// Each operand that is a pointer, with its parameter's name. They come first.
    pub pointers: &'a [(usize, &'a str)],
    /// The type, the name and the argument of each other parameter.
    pub others: Vec<(&'a str, &'a str, String)>,
    /// Its lines, given the space of each pointer.
    pub body: &'a dyn Fn(&[Space]) -> Vec<String>,
}

impl Routine<'_> {
    /// Where a pointer has several spaces, the function takes a number, and calls the one for its tag.
    fn declare(&self, unit: &Unit, spaces: &[Vec<Space>]) -> String {
        let names = spaces.iter().map(|all| all.iter().map(|space| space.name()).collect::<Vec<_>>().join("_or_"));
        unit.declare(format!("{}_{}", self.name, names.collect::<Vec<_>>().join("_")), |name| {
            let lines = match spaces.iter().position(|all| all.len() > 1) {
                Some(unknown) => self.dispatch(unit, spaces, unknown),
                None => (self.body)(&spaces.concat()),
            };
            let pointers = self.pointers.iter().zip(spaces).map(|((_, name), all)| form_of(all).type_name() + name);
            let params = pointers.chain(self.others.iter().map(|(ty, name, _)| format!("{ty} {name}")));
            format!("INLINE {} {} {{\n    {}\n}}\n", self.result, call(name, params), lines.join("\n    "))
        })
    }

    fn dispatch(&self, unit: &Unit, spaces: &[Vec<Space>], unknown: usize) -> Vec<String> {
        let (pointer, choices) = (self.pointers[unknown].1, &spaces[unknown]);
        let line = |(at, &space): (usize, &Space)| {
            let mut narrowed = spaces.to_vec();
            narrowed[unknown] = vec![space];
            let names = self.pointers.iter().map(|it| it.1).chain(self.others.iter().map(|it| it.1));
            let mut args: Vec<_> = names.map(str::to_owned).collect();
            args[unknown] = Form::Number.convert(pointer.into(), Form::In(space));
            let test = space
                .tag()
                .filter(|_| at + 1 < choices.len())
                .map(|tag| format!("if (({pointer} & ~KL_ADDRESS) == {tag}) "));
            let (otherwise, gives) =
                (if at > 0 { "else " } else { "" }, if self.result == "void" { "" } else { "return " });
            format!("{otherwise}{}{gives}{};", test.unwrap_or_default(), call(&self.declare(unit, &narrowed), args))
        };
        choices.iter().enumerate().map(line).collect()
    }
}

fn form_of(spaces: &[Space]) -> Form {
    if let &[space] = spaces { Form::In(space) } else { Form::Number }
}

impl Body<'_> {
    pub fn call_routine(&self, inst: Inst, routine: &Routine) -> String {
        let spaces: Vec<_> = routine.pointers.iter().map(|&(at, _)| self.unit.pointers.spaces(inst, at)).collect();
        let pointers =
            routine.pointers.iter().zip(&spaces).map(|(it, all)| self.pointer(inst.operand(it.0), form_of(all)));
        call(&routine.declare(self.unit, &spaces), pointers.chain(routine.others.iter().map(|other| other.2.clone())))
    }
}
