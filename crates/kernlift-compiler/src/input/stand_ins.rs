//! What stands in for the binaries of the C and C++ libraries, which hold no bitcode.

use kernlift_llvm::{Builder, Function, Linkage, Module, Opcode, Place, Session, Value};

use super::{c, ir};
use crate::link::{Role, Unit, resolve_aliases};
use crate::{Result, support};

/// Start the symbols of the support's `library`, and of its variables that each item has a copy of.
const STAND_IN: &str = "__kernlift_lib_";
const PER_ITEM: &str = "__kernlift_item_";

const STRING_MEMBERS: [&str; 2] = ["_ZNSt7__cxx1112basic_string", "_ZNKSt7__cxx1112basic_string"];

/// Each is read only once a program needs one of its symbols.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum StandIns {
    Support,
    /// `std::string`, from the headers, for bitcode that expects it to be instantiated elsewhere.
    Strings,
}

impl StandIns {
    pub fn with(symbol: &str) -> Option<Self> {
        let is_of_string = STRING_MEMBERS.iter().any(|start| symbol.starts_with(start));
        if is_of_string {
            Some(Self::Strings)
        } else {
            support::defines(&format!("{STAND_IN}{symbol}")).then_some(Self::Support)
        }
    }

    pub fn read(self) -> Result<Unit> {
        let (session, origin) = (Session::start(), "kernlift".to_owned());
        match self {
            Self::Support => Ok(Unit::of(&under_own_names(&session)?, origin, Role::Standard)),
            Self::Strings => ir::read(&session, origin, &c::instantiate_strings()?, Role::Standard),
        }
    }
}

fn under_own_names(session: &Session) -> Result<Module> {
    let module = Module::parse(session, "kernlift-support", support::BITCODE)?;
    resolve_aliases(&module, &module);
    for global in module.globals().into_iter().filter(|global| !global.is_declaration()) {
        let symbol = global.name();
        global.set_linkage(Linkage::LLVMInternalLinkage);
        if symbol.starts_with(PER_ITEM) {
            global.set_thread_local(true);
        } else if let Some(name) = symbol.strip_prefix(STAND_IN) {
            let function = global.aliasee().unwrap_or(*global).as_function();
            let exported = function.and_then(|it| with_long_doubles(&module, it)).map_or(global, |it| *it);
            // A program's own definition wins.
            exported.set_linkage(Linkage::LLVMWeakAnyLinkage);
            exported.set_name(name);
        }
    }
    module.run_passes("globaldce", None)?;
    Ok(module)
}

/// Rust has no `long double`, so a function takes and gives it as 128 bits, and gives a complex one through memory.
fn with_long_doubles(module: &Module, inner: Function) -> Option<Function> {
    let context = module.context();
    let (carrier, bits, float) = (context.int(128), context.int(80), context.extended());
    let (params, result) = (inner.signature().params(), inner.signature().result());
    if result != carrier && !params.contains(&carrier) {
        return None;
    }
    let is_complex = inner.attributes().get(Place::Param(0), "sret").is_some();
    let outer_type = |&ty: &_| if ty == carrier { float } else { ty };
    let params: Vec<_> = params.iter().skip(is_complex.into()).map(outer_type).collect();
    let result = if is_complex { context.struct_of(&[float; 2]) } else { outer_type(&result) };
    let outer = module.add_function("", result.function(&params));

    let builder = Builder::at_end(outer.add_block(""));
    let pass =
        |arg: Value| if arg.ty() == float { builder.resize(builder.bitcast(arg, bits), carrier, false) } else { arg };
    let slot = is_complex.then(|| *builder.alloca(result));
    let args: Vec<_> = slot.into_iter().chain(outer.params().into_iter().map(pass)).collect();
    let call = builder.call(inner, &args);
    call.attributes().set(&["noinline"]);
    for (at, attribute) in
        (0..params.len()).filter_map(|at| Some((at, inner.attributes().get(Place::Param(at), "byval")?)))
    {
        for attributes in [outer.attributes(), call.attributes()] {
            attributes.add(Place::Param(at), attribute);
            attributes.add(Place::Param(at), context.attribute("align", module.layout().align(float).into()));
        }
    }
    builder.ret(match slot {
        Some(slot) => Some(*builder.load(result, slot)),
        None if result == float => Some(builder.bitcast(builder.cast(Opcode::LLVMTrunc, *call, bits), float)),
        None => Some(*call).filter(|_| !result.is_void()),
    });
    Some(outer)
}
