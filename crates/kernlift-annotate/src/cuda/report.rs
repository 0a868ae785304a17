//! Words what stands in the way of a kernel, with the calls that lead there.

use std::collections::HashSet;

use super::program::{FunctionId, Kind, Obstacle, Root, Target};
use super::reach::{Reach, Step};
use super::{Marking, Program, Unit, nim};
use crate::flags::Dialect;
use crate::message::{Message, file_and_line};
use crate::source::{Place, shown};

const RELAXED_CONSTEXPR: [&str; 2] = ["--expt-relaxed-constexpr", "-expt-relaxed-constexpr"];
const EXTENDED_LAMBDA: [&str; 4] =
    ["--extended-lambda", "-extended-lambda", "--expt-extended-lambda", "-expt-extended-lambda"];

const KEEP_ON_HOST: &str =
    "do this on the host, or put it under `#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)`";

struct Report<'a> {
    program: &'a Program,
    reach: &'a Reach,
    units: &'a [Unit],
    marking: Marking,
    /// Several passes, instances or units may find the same thing.
    seen: HashSet<(Option<Place>, String)>,
}

pub fn findings(program: &Program, reach: &Reach, units: &[Unit]) -> Marking {
    let mut report = Report { program, reach, units, marking: Marking::default(), seen: HashSet::new() };
    for &id in &reach.functions {
        let is_stubbed =
            program.entity_of(id).is_some_and(|it| program.entities[it].stub.is_some() && reach.unmarked.contains(&it));
        if !is_stubbed {
            report.declaration(id);
            report.body(id);
        }
    }
    report
        .marking
        .errors
        .sort_by_key(|error| error.place.as_ref().map(|place| (place.source.path.clone(), place.offset)));
    report.marking
}

impl Report<'_> {
    fn declaration(&mut self, id: FunctionId) {
        let (function, Some(entity_id)) = (&self.program.functions[id], self.program.entity_of(id)) else { return };
        let (entity, name) = (&self.program.entities[entity_id], &function.name);
        let (caller, place) = match &self.reach.steps[&id] {
            Step::Call { caller, place } => (*caller, place.clone()),
            _ => (id, function.place.clone()),
        };
        let gets_mark = self.reach.unmarked.contains(&entity_id);
        if let Kind::Lambda { within, .. } = function.kind {
            if gets_mark {
                self.needs_flag(
                    &EXTENDED_LAMBDA,
                    id,
                    function.place.clone(),
                    "a lambda that the host hands to a kernel",
                );
            } else if within.is_none() && entity.dialect == Dialect::Cuda && !entity.spaces().has_device() {
                self.needs_flag(&RELAXED_CONSTEXPR, caller, place, "a lambda that stands outside any function");
            }
        } else if gets_mark && entity.declarations.iter().any(|declaration| declaration.spot.is_none()) {
            let cause = format!("it reaches `{name}`, which is declared by a macro of a header that is not edited");
            self.error(caller, place, &cause, "write the function without that macro, or include the header with -I");
        } else if let Some(&body) = self.reach.bodies.get(&id) {
            let unit = &self.units[self.program.functions[body].unit];
            if gets_mark && !self.units[function.unit].flags.is_separate {
                let title =
                    format!("`{name}` is defined in {}, so device code must be linked", shown(&unit.path).display());
                let flag = if entity.dialect == Dialect::Cuda { "-rdc=true" } else { "-fgpu-rdc" };
                self.warning(caller, place, title, &format!("compile both sources with `{flag}`"));
            }
        } else if gets_mark && function.lacks_body {
            let help = match function.place.as_ref().is_some_and(|place| nim::is_nim(&place.source)) {
                true => "build with the wrapper, which copies procs from Nim's other modules, or make it `{.inline.}`",
                false => "define it in a header, or name the source that defines it as one more FILE",
            };
            self.error(caller, place, &format!("it reaches `{name}`, whose body is not visible"), help);
        } else if let Step::AlongWith(other) = self.reach.steps[&id]
            && self.program.functions[other].name != *name
        {
            let title = format!(
                "no kernel reaches `{name}`, but it cannot be marked apart from `{}`",
                self.program.functions[other].name
            );
            self.warning(id, place, title, "to keep it for the host alone, declare it on its own");
        }
    }

    fn body(&mut self, id: FunctionId) {
        let function = &self.program.functions[id];
        // A library answers for its own device code.
        if matches!(function.kind, Kind::Foreign { .. }) {
            return;
        }
        for used in &function.uses {
            let place = used.place.clone();
            match &used.target {
                &Target::Function(callee) => self.call(id, callee, place),
                Target::Obstacle(Obstacle::Exceptions) => self.error(id, place, "it uses exceptions", KEEP_ON_HOST),
                Target::Obstacle(Obstacle::TypeInformation) => {
                    self.error(
                        id,
                        place,
                        "it asks for a type at run time",
                        "use a virtual function, or a `static_cast`",
                    );
                }
                Target::Obstacle(Obstacle::Variable(name)) => {
                    let help = "pass it as an argument, or declare it `constexpr`, `__device__` or `__managed__`";
                    self.error(id, place, &format!("it uses the host's variable `{name}`"), help);
                }
                Target::Obstacle(Obstacle::Table(name)) => {
                    let help = "declare it `__device__` or `__constant__`, or move it into the function";
                    self.error(id, place, &format!("it reads the host's array `{name}`"), help);
                }
                Target::Lambda(_) | Target::DeviceOnly => {}
            }
        }
    }

    fn call(&mut self, caller: FunctionId, callee: FunctionId, place: Option<Place>) {
        let function = &self.program.functions[callee];
        let Kind::Foreign { spaces, is_constexpr } = function.kind else { return };
        if !spaces.has_device() && !is_constexpr {
            // The user knows the library's outermost function, and not the defaulted ones' insides.
            let mut known = callee;
            while let Step::Call { caller, place: None } = self.reach.steps[&known]
                && self.program.functions[caller].place.is_none()
            {
                known = caller;
            }
            let name = &self.program.functions[if place.is_none() { known } else { callee }].name;
            let cause = format!("it reaches `{name}`, a host function in a header that is not edited");
            self.error(caller, place, &cause, KEEP_ON_HOST);
        } else if is_constexpr && function.dialect == Dialect::Cuda {
            self.needs_flag(
                &RELAXED_CONSTEXPR,
                caller,
                place,
                &format!("the call of `{}`, which is only `constexpr`", function.name),
            );
        }
    }

    fn needs_flag(&mut self, spellings: &[&'static str], within: FunctionId, place: Option<Place>, reason: &str) {
        if !self.units[self.program.functions[within].unit].flags.has(spellings) {
            let title = format!("nvcc needs `{}` for {reason}", spellings[0]);
            let message = self.message(within, place, |_| title, "add it to nvcc's flags, and after `--` here");
            self.marking.missing_flags.entry(spellings[0]).or_insert(message);
        }
    }

    fn error(&mut self, within: FunctionId, place: Option<Place>, cause: &str, help: &str) {
        let message = self.message(within, place, |root| format!("`{root}` cannot run on a device: {cause}"), help);
        if self.seen.insert((message.place.clone(), cause.into())) {
            self.marking.errors.push(message);
        }
    }

    fn warning(&mut self, within: FunctionId, place: Option<Place>, title: String, help: &str) {
        if self.seen.insert((None, title.clone())) {
            let message = self.message(within, place, |_| title, help);
            self.marking.warnings.push(Message { note: None, ..message });
        }
    }

    /// `title` is given the name of the kernel. The message points at the last place in the user's own code.
    fn message(
        &self,
        within: FunctionId,
        place: Option<Place>,
        title: impl FnOnce(&str) -> String,
        help: &str,
    ) -> Message {
        let (mut id, mut at, mut shown_place, mut links) = (within, place, None, Vec::new());
        let mut relation = "in";
        loop {
            let (function, step) = (&self.program.functions[id], &self.reach.steps[&id]);
            let name = match function.kind {
                Kind::Lambda { .. } => function.name.clone(),
                _ if function.root == Some(Root::Kernel) => format!("kernel `{}`", function.name),
                _ => format!("`{}`", function.name),
            };
            if let Some(place) = at.as_ref() {
                links.push(format!("{relation} {name} ({})", file_and_line(place)));
                relation = if links.len() == 1 { "called from" } else { "from" };
            }
            shown_place = shown_place.or(at);
            (id, at) = match step {
                Step::Root => break,
                Step::Call { caller, place } => (*caller, place.clone()),
                Step::AlongWith(other) => {
                    relation = "which cannot be marked apart from";
                    (*other, self.program.functions[*other].place.clone())
                }
            };
        }
        let note = Some(links.join(", ")).filter(|_| !links.is_empty());
        Message { title: title(&self.program.functions[id].name), place: shown_place, note, help: Some(help.into()) }
    }
}
