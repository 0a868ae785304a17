//! One function: its variables and its statements.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};

use kernlift_bundle::opencl::STACK_MACRO;
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Block, Function, Inst, Type, TypeKind, Value};

use super::flow::{self, Spot, Step};
use super::names::{self, Names};
use super::pointers::Space;
use super::sharing;
use super::unit::Unit;
use super::values::bare;
use crate::passes::source_names;
use crate::targets::opencl::inlining::Inlining;
use crate::targets::opencl::stack;

/// The most operations in an expression that is a part of another.
const MAX_OPERATIONS: usize = 5;

/// An array up to this size starts as zeros. C makes it undefined to pass on what was never written, as LLVM does not,
/// and a compiler can exploit that once it keeps the array in registers.
const MAX_ZEROED_BYTES: u64 = 256;

/// Which of the two last parameters a function has.
#[derive(Clone, Copy, Default)]
pub struct Uses {
    pub state: bool,
    pub shared: bool,
}

/// What a function's callers must know.
pub struct Written {
    pub uses: Uses,
    pub params: Vec<String>,
    /// With those of its callees.
    pub private_bytes: u64,
    pub has_stack: bool,
    /// Whether it or a callee makes a number of a private address.
    pub tags_private: bool,
}

pub struct Body<'a> {
    pub unit: &'a Unit,
    function: Function,
    /// A value without one is spelled where it is used.
    pub names: HashMap<Value, String>,
    /// Declared at the top, since other blocks use them.
    far_reaching: HashSet<Value>,
    pub uses: Cell<Uses>,
    labels: HashSet<Spot>,
}

pub fn function(unit: &Unit, function: Function) -> (String, Written) {
    let (steps, labels) = flow::structure(function);
    let (names, far_reaching, uses) = Default::default();
    let mut body = Body { unit, function, names, far_reaching, uses, labels };
    let insts = function.insts();
    body.name_values(&insts);

    let locals = insts.iter().filter(|inst| inst.is(LLVMAlloca));
    let mut lines: Vec<_> = locals.clone().map(|&local| body.local(local)).collect();
    lines.extend(body.declarations(&insts));
    lines.extend(body.lines(&steps));
    lines.pop_if(|last| last == "return;");

    let uses = body.uses.get();
    let mut params: Vec<_> = function.params().into_iter().map(|param| body.declared(param)).collect();
    params.extend(uses.state.then(|| "__global uchar *kl_state".into()));
    params.extend(uses.shared.then(|| "__local uchar *kl_shared".into()));
    let params = if params.is_empty() { "void".into() } else { params.join(", ") };
    let head = format!(
        "{}{} {}{}({params}) {{\n",
        names::comment(&function.name()),
        inlining_macro(unit, function),
        body.type_of(function.value(), function.signature().result()),
        unit.functions[&function],
    );
    let callees = insts.iter().filter_map(|inst| unit.written.get(&inst.called_function()?));
    let own_bytes: u64 = locals.clone().map(|&local| body.array_bytes(local)).sum();
    let written = Written {
        uses,
        params: function.params().iter().map(|param| body.names[param].clone()).collect(),
        tags_private: callees.clone().any(|callee| callee.tags_private)
            || Space::Private.tag().is_some_and(|tag| lines.iter().any(|line| line.contains(&tag))),
        private_bytes: own_bytes + callees.map(|callee| callee.private_bytes).max().unwrap_or(0),
        has_stack: locals.into_iter().any(|local| local.name() == stack::ARRAY),
    };
    (head + &indented(lines).map(|line| line + "\n").collect::<String>() + "}\n\n", written)
}

fn inlining_macro(unit: &Unit, function: Function) -> String {
    let own = |name: &str, text: &str| unit.declare(name.into(), |_| text.into());
    match unit.inlining[&function] {
        Inlining::Free => "INLINE".into(),
        Inlining::Never => "NOINLINE".into(),
        Inlining::Always => own("KL_ALWAYS_INLINE", include_str!("always_inline.cl")),
        Inlining::LongItem => own("KL_LONG_ITEM", include_str!("long_item.cl")),
    }
}

fn indented(lines: Vec<String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("    {line}"))
}

fn braced(head: String, lines: Vec<String>) -> impl Iterator<Item = String> {
    [head + "{"].into_iter().chain(indented(lines)).chain(["}".into()])
}

fn label(spot: Spot) -> String {
    match spot {
        Spot::Start(block) => format!("part{block}"),
        Spot::Repeat(block) => format!("repeat{block}"),
    }
}

/// Whether it may be spelled later in its block: it has no effect, and reads nothing that may change.
fn can_wait(unit: &Unit, inst: Inst) -> bool {
    let stores_here = |user: Inst| user.is(LLVMStore) && user.block() == inst.block();
    let is_simple = matches!(
        inst.ty().kind(),
        TypeKind::Int(..=64) | TypeKind::Float | TypeKind::Double | TypeKind::Pointer { .. }
    );
    is_simple
        && match inst.opcode() {
            LLVMCall => inst.called_function().is_some_and(Function::is_intrinsic),
            LLVMLoad if unit.pointers.is_variable(inst.operand(0)) => {
                !inst.operand(0).users().into_iter().filter_map(Value::as_inst).any(stores_here)
            }
            LLVMAlloca | LLVMLoad | LLVMAtomicRMW | LLVMPHI => false,
            _ => true,
        }
}

impl Body<'_> {
    fn name_values(&mut self, insts: &[Inst]) {
        let (mut names, mut operations, mut count) = (Names::default(), HashMap::new(), 0);
        let mut name_for = |source: Option<String>| match source {
            Some(source) => names.claim(&source, Some(&self.unit.names)),
            None => {
                count += 1;
                format!("t{count}")
            }
        };
        for param in self.function.params() {
            self.names.insert(param, name_for(source_names::of(param)));
        }
        let is_variable = |inst: &Inst| inst.is(LLVMPHI) && !flow::only_returns(inst.block());
        let phis: Vec<_> = insts.iter().copied().filter(is_variable).collect();
        let leaders = sharing::leaders(&phis, |a, b| self.unit.pointers.form(a) == self.unit.pointers.form(b));
        for &inst in insts.iter().filter(|inst| !inst.ty().is_void()) {
            if let Some(shared) = leaders.get(&*inst).and_then(|leader| self.names.get(leader)) {
                self.names.insert(*inst, shared.clone());
                continue;
            }
            let users: Vec<_> = inst.users().into_iter().filter_map(Value::as_inst).collect();
            let is_near = |user: &Inst| match user.is(LLVMPHI) {
                true => user.incoming().into_iter().all(|(value, from)| value != *inst || from == inst.block()),
                false => user.block() == inst.block(),
            };
            let source = if inst.name() == stack::ARRAY { Some("stack".into()) } else { source_names::of(*inst) };
            let size = 1 + inst.operands().iter().filter_map(|operand| operations.get(operand)).sum::<usize>();
            if let [user] = users[..]
                && is_near(&user)
                && !user.is(LLVMPHI)
                && user.ordering().is_none()
                && source.is_none()
                && size <= MAX_OPERATIONS
                && can_wait(self.unit, inst)
            {
                operations.insert(*inst, size);
                continue;
            }
            self.names.insert(*inst, name_for(source));
            let is_variable = match inst.opcode() {
                LLVMAlloca => false,
                LLVMPHI => leaders.contains_key(&*inst),
                _ => !users.iter().all(is_near),
            };
            self.far_reaching.extend(is_variable.then_some(*inst));
        }
    }

    /// Ready for a name to follow. A function stands for its result.
    fn type_of(&self, value: Value, ty: Type) -> String {
        if ty.is_pointer() { self.unit.pointers.form(value).type_name() } else { self.unit.type_name(ty) + " " }
    }

    fn declared(&self, value: Value) -> String {
        self.type_of(value, value.ty()) + &self.names[&value]
    }

    /// The left side of the statement that gives `inst` its value.
    pub fn target(&self, inst: Inst) -> String {
        if self.far_reaching.contains(&*inst) { self.names[&*inst].clone() } else { self.declared(*inst) }
    }

    fn array_bytes(&self, local: Inst) -> u64 {
        self.unit.layout.size(local.allocated_type()) * local.operand(0).as_uint().unwrap_or(1)
    }

    fn local(&self, local: Inst) -> String {
        if self.unit.pointers.is_variable(*local) {
            return format!("{}volatile {};", self.type_of(*local, local.allocated_type()), self.names[&*local]);
        }
        let (name, bytes, align) = (&self.names[&*local], self.array_bytes(local).max(1), local.align());
        let (more, value) = match local.name() == stack::ARRAY {
            true => (format!("{STACK_MACRO} + "), ""),
            false => (String::new(), if bytes <= MAX_ZEROED_BYTES { " KL_ZEROS" } else { "" }),
        };
        format!("uchar {name}[{more}{bytes}] __attribute__((aligned({align}))){value};")
    }

    /// Those of one type share lines.
    fn declarations(&self, insts: &[Inst]) -> Vec<String> {
        let mut by_type = indexmap::IndexMap::<String, Vec<&str>>::new();
        for inst in insts.iter().filter(|inst| self.far_reaching.contains(&inst.value())) {
            by_type.entry(self.type_of(**inst, inst.ty())).or_default().push(&self.names[&inst.value()]);
        }
        let lines = |(ty, names): (&String, &Vec<&str>)| {
            let separator = if ty.ends_with('*') { ", *" } else { ", " };
            names.chunks(10).map(|names| format!("{ty}{};", names.join(separator))).collect::<Vec<_>>()
        };
        by_type.iter().flat_map(lines).collect()
    }

    fn lines(&self, steps: &[Step]) -> Vec<String> {
        let mut lines = Vec::new();
        for step in steps {
            match *step {
                Step::Label(spot) => lines.extend(self.labels.contains(&spot).then(|| label(spot) + ":;")),
                Step::Code(block) => block.insts().into_iter().for_each(|inst| self.statement(inst, &mut lines)),
                Step::Pass { from, to } => lines.extend(self.pass(from, to)),
                Step::Return(value) => lines.push(self.return_statement(value)),
                Step::Break => lines.push("break;".into()),
                Step::Continue => lines.push("continue;".into()),
                Step::Goto(spot) => lines.push(format!("goto {};", label(spot))),
                Step::If { condition, when, ref then, ref otherwise } => {
                    lines.extend(self.choice(condition, when, self.lines(then), self.lines(otherwise)));
                }
                Step::Switch { value, ref arms } => {
                    let case = |value: &Option<Value>| {
                        value.map_or("default: ".into(), |it| format!("case {}: ", self.value(it)))
                    };
                    let arm = |(values, steps): &(Vec<_>, Vec<_>)| {
                        braced(values.iter().map(case).collect(), self.lines(steps))
                    };
                    lines.push(format!("switch ({}) {{", bare(&self.value(value))));
                    lines.extend(arms.iter().flat_map(arm).chain(["}".into()]));
                }
                Step::Loop(ref body) => lines.extend(braced("for (;;) ".into(), self.lines(body))),
            }
        }
        lines
    }

    fn choice(&self, condition: Value, when: bool, then: Vec<String>, otherwise: Vec<String>) -> Vec<String> {
        if then.is_empty() {
            return if otherwise.is_empty() { then } else { self.choice(condition, !when, otherwise, then) };
        }
        let head = format!("if ({}) ", bare(&if when { self.value(condition) } else { self.negation(condition) }));
        let is_jump = |line: &str| {
            ["break;", "continue;", "goto ", "return"].iter().any(|jump| line.starts_with(jump))
                && !line.contains(" = ")
        };
        if let ([line], []) = (&then[..], &otherwise[..])
            && is_jump(line)
        {
            return vec![head + line];
        }
        let mut lines: Vec<_> = braced(head, then).collect();
        if !otherwise.is_empty() {
            lines.pop();
            lines.extend(braced("} else ".into(), otherwise));
        }
        lines
    }

    fn return_statement(&self, value: Option<Value>) -> String {
        let result = self.function.signature().result();
        match result.is_void() {
            true => "return;".into(),
            false => {
                format!("return {};", bare(&self.given_to(self.function.value(), value.unwrap_or(result.poison()))))
            }
        }
    }

    /// The phis change at once, so one that another reads is copied first.
    fn pass(&self, from: Block, to: Block) -> Vec<String> {
        let moves = to.phis().into_iter().map(|phi| (*phi, flow::passed(*phi, from, to)));
        let moves: Vec<_> = moves.filter(|(phi, value)| self.names.get(phi) != self.names.get(value)).collect();
        let (mut copies, mut assignments) = (Vec::new(), Vec::new());
        for (at, &(phi, value)) in moves.iter().enumerate() {
            let mut text = bare(&self.given_to(phi, value)).to_owned();
            if moves[..at].iter().any(|earlier| self.names.get(&earlier.0) == self.names.get(&value)) {
                copies.push(format!("{}old{at} = {text};", self.type_of(phi, phi.ty())));
                text = format!("old{at}");
            }
            assignments.push(format!("{} = {text};", self.names[&phi]));
        }
        if copies.is_empty() { assignments } else { braced(String::new(), [copies, assignments].concat()).collect() }
    }

    fn statement(&self, inst: Inst, lines: &mut Vec<String>) {
        match inst.opcode() {
            LLVMAlloca | LLVMPHI | LLVMBr | LLVMSwitch | LLVMRet | LLVMUnreachable => {}
            _ if inst.ordering().is_some() => self.atomic(inst, lines),
            LLVMStore => lines.push(self.store(inst)),
            LLVMCall if inst.ty().is_void() || !inst.is_used() => lines.push(self.call(inst) + ";"),
            LLVMInsertValue | LLVMInsertElement => {
                lines.push(format!("{} = {};", self.target(inst), self.value(inst.operand(0))));
                lines.push(format!(
                    "{}{} = {};",
                    self.names[&*inst],
                    self.member(inst),
                    bare(&self.value(inst.operand(1)))
                ));
            }
            _ if self.names.contains_key(&*inst) => {
                lines.push(format!("{} = {};", self.target(inst), bare(&self.operation(*inst))));
            }
            _ => {}
        }
    }
}
