//! Passes integers of 65 to 127 bits as 128. The back end would declare them `.b128`, which PTX before 8.3 lacks.
//! Runs after the optimiser, which turns pointers into such parameters.

use kernlift_llvm::{Builder, Module, Place, Type, Value};

use crate::Result;
use crate::targets::add_wrapper;

pub fn run(module: &Module) -> Result<()> {
    let mut functions = module.definitions();
    functions.retain(|function| passed_signature(function.signature()) != function.signature());
    for &body in &functions {
        let (name, signature) = (body.name(), body.signature());
        body.set_name(&format!("{name}.body"));
        let (wrapper, builder) = add_wrapper(module, &name, passed_signature(signature), body);
        wrapper.set_linkage(body.linkage());
        wrapper.attributes().set(&["noinline"]);
        for call in body.calls() {
            let builder = Builder::before(call);
            let args: Vec<_> = call.args().into_iter().map(|arg| fitted(&builder, arg, passed(arg.ty()))).collect();
            call.replace_with(fitted(&builder, builder.call(wrapper, &args).value(), call.ty()));
        }
        let params = wrapper.params().into_iter().zip(signature.params());
        let call = builder.call(body, &params.map(|(param, ty)| fitted(&builder, param, ty)).collect::<Vec<_>>());
        call.set_calling_convention(body.calling_convention());
        builder.ret((!call.ty().is_void()).then(|| fitted(&builder, call.value(), passed(call.ty()))));
        body.attributes().remove(Place::Function, &["noinline"]);
        body.attributes().set(&["alwaysinline"]);
    }
    if !functions.is_empty() {
        module.run_passes("always-inline", None)?;
    }
    Ok(())
}

fn passed(ty: Type) -> Type {
    if matches!(ty.int_bits(), Some(65..128)) { ty.context().int(128) } else { ty }
}

fn passed_signature(signature: Type) -> Type {
    passed(signature.result()).function(&signature.params().into_iter().map(passed).collect::<Vec<_>>())
}

fn fitted(builder: &Builder, value: Value, to: Type) -> Value {
    if value.ty() == to { value } else { builder.resize(value, to, false) }
}
