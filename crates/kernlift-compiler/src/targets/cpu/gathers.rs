//! Loads each lane's value from its own address. The instruction for that is slow on AMD's cores, and several times
//! slower still on Intel's with the microcode against Downfall, so the lanes are loaded one by one.

use kernlift_llvm::{Builder, Linkage, Module, Place, Type, TypeKind, Value};

const PREFIX: &str = "kernlift.gather.";

/// `memory(read)`, which has two bits for each kind of location.
const ONLY_READS: u64 = 0b01_01_01_01;

/// Every address must be readable. It stays one call until [`define`], so that the optimiser has little to walk.
pub fn call(module: &Module, builder: &Builder, element: Type, addresses: Value) -> Value {
    let TypeKind::Vector(_, lanes) = addresses.ty().kind() else { unreachable!("there is an address for each lane") };
    let signature = element.vector(lanes).function(&[addresses.ty()]);
    let function = module.declare(&format!("{PREFIX}{signature:?}"), signature);
    function.attributes().set(&["nounwind", "willreturn", "nosync", "nofree"]);
    function.attributes().add(Place::Function, module.context().attribute("memory", ONLY_READS));
    *builder.call(function, &[addresses])
}

pub fn define(module: &Module) {
    let types = module.context();
    for function in module.functions().into_iter().filter(|function| function.name().starts_with(PREFIX)) {
        function.set_linkage(Linkage::LLVMInternalLinkage);
        function.attributes().set(&["alwaysinline"]);
        let (builder, addresses) = (Builder::at_end(function.add_block("")), function.params()[0]);
        let result = function.signature().result();
        let TypeKind::Vector(element, lanes) = result.kind() else { unreachable!("it gives a vector") };
        let spilled = builder.alloca(addresses.ty());
        spilled.set_align(64);
        builder.store(addresses, *spilled).set_align(64);
        let gathered = (0..lanes).fold(result.poison(), |gathered, lane| {
            let address = builder.load(addresses.ty().scalar(), builder.offset(*spilled, 8 * i64::from(lane)));
            // Otherwise LLVM takes it out of the vector, which needs the one port that also puts the value in.
            address.set_volatile(true);
            let value = builder.load(element, *address);
            value.set_align(1);
            builder.insert_element(gathered, *value, types.int(32).const_int(lane.into()))
        });
        builder.ret(Some(gathered));
    }
}
