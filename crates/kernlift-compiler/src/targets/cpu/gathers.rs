//! Loads each lane's values from its own address. The instruction for that is slow on AMD's cores, and several times
//! slower still on Intel's with the microcode against Downfall, so the lanes are loaded one by one.

use kernlift_llvm::{Builder, Function, Linkage, Module, Place, Type, TypeKind, Value};

const PREFIX: &str = "kernlift.gather.";

/// `memory(read)`, which has two bits for each kind of location.
const ONLY_READS: u64 = 0b01_01_01_01;

/// What a lane that is not running reads. Stray bits could be a subnormal, which slows all arithmetic on the vector.
pub fn zeros(module: &Module, ty: Type) -> Value {
    let bytes = module.context().int(8).array(module.layout().size(ty));
    let name = format!("kernlift.zeros.{}", module.layout().size(ty));
    *module.global(&name).unwrap_or_else(|| {
        let zeros = module.add_variable(&name, bytes, 0);
        zeros.set_initializer(bytes.zero());
        zeros.set_read_only(true);
        zeros.set_linkage(Linkage::LLVMPrivateLinkage);
        zeros.set_align(64);
        zeros
    })
}

/// Gives a vector for each of the 1, 2 or 4 `words` at the addresses, which must all be readable. It stays one call
/// until [`define`], so that the optimiser has little to walk.
pub fn call(module: &Module, builder: &Builder, word: Type, words: u32, addresses: Value) -> Vec<Value> {
    let signature = word.vector(length(addresses.ty())).array(words.into()).function(&[addresses.ty()]);
    let function = module.declare(&format!("{PREFIX}{signature:?}"), signature);
    function.attributes().set(&["nounwind", "willreturn", "nosync", "nofree"]);
    function.attributes().add(Place::Function, module.context().attribute("memory", ONLY_READS));
    let all = *builder.call(function, &[addresses]);
    (0..words).map(|at| builder.extract_value(all, at)).collect()
}

pub fn define(module: &Module) {
    module.functions().into_iter().filter(|function| function.name().starts_with(PREFIX)).for_each(define_one);
}

fn define_one(function: Function) {
    function.set_linkage(Linkage::LLVMInternalLinkage);
    function.attributes().set(&["alwaysinline"]);
    let (builder, addresses) = (Builder::at_end(function.add_block("")), function.params()[0]);
    let result = function.signature().result();
    let TypeKind::Array(vector, words) = result.kind() else { unreachable!("it gives an array") };
    let (word, words, lanes) = (vector.scalar(), words as u32, length(vector));
    let spilled = builder.alloca(addresses.ty());
    spilled.set_align(64);
    builder.store(addresses, *spilled).set_align(64);
    let load = |ty: Type, lane: u32| {
        let address = builder.load(addresses.ty().scalar(), builder.offset(*spilled, 8 * i64::from(lane)));
        // Otherwise LLVM takes it out of the vector, which needs the one port that also puts the value in.
        address.set_volatile(true);
        let value = builder.load(ty, *address);
        value.set_align(1);
        *value
    };
    let vectors = if words == 1 {
        let index = |lane: u32| builder.context().int(32).const_int(lane.into());
        vec![
            (0..lanes)
                .fold(vector.poison(), |so_far, lane| builder.insert_element(so_far, load(word, lane), index(lane))),
        ]
    } else {
        let row = |first| (first..lanes).step_by(words as usize).map(|lane| load(word.vector(words), lane)).collect();
        transposed(&builder, (0..words).map(|first| joined(&builder, row(first))).collect())
    };
    builder.ret(Some((0..).zip(vectors).fold(result.poison(), |all, (at, one)| builder.insert_value(all, one, at))));
}

fn joined(builder: &Builder, mut parts: Vec<Value>) -> Value {
    while parts.len() > 1 {
        let both = 2 * length(parts[0].ty());
        parts = parts.chunks(2).map(|pair| builder.shuffle(pair[0], pair[1], (0..both).map(Some))).collect();
    }
    parts[0]
}

/// With n rows, each n by n square is transposed in its place.
fn transposed(builder: &Builder, mut rows: Vec<Value>) -> Vec<Value> {
    let (side, lanes) = (rows.len() as u32, length(rows[0].ty()));
    for _ in 0..side.ilog2() {
        let (upper, lower) = rows.split_at(rows.len() / 2);
        let zipped = |left: Value, right: Value, half: u32| {
            let source = |at: u32| at % 2 * lanes + at / side * side + half * side / 2 + at % side / 2;
            builder.shuffle(left, right, (0..lanes).map(source).map(Some))
        };
        rows =
            upper.iter().zip(lower).flat_map(|(&left, &right)| [0, 1].map(|half| zipped(left, right, half))).collect();
    }
    rows
}

fn length(vector: Type) -> u32 {
    let TypeKind::Vector(_, length) = vector.kind() else { unreachable!("it is a vector") };
    length
}
