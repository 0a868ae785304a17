//! Loads, plain where addresses are consecutive, and the masked and scattered forms that stores share.

use kernlift_bundle::CpuLevel;
use kernlift_llvm::{Inst, Opcode, Place, Type, Value};

use super::{Emitter, Odds, Slot};
use crate::targets::cpu::gathers;
use crate::targets::cpu::widen::load_plan::Piece;
use crate::targets::cpu::widen::locals::{accessed_type, address_index};
use crate::targets::cpu::widen::shape::Part;
use crate::targets::cpu::widen::types;

/// Up to this many elements apart, loading all that lies between the lanes is quicker than loading each lane.
const MAX_INTERLEAVE: u32 = 4;

/// A load or a store of one number.
#[derive(Clone, Copy)]
pub struct Access {
    pub address: Value,
    pub ty: Type,
    align: u32,
    /// In bytes. `None` for a type such as `i1`, which lies closer in a vector than in an array.
    pub size: Option<i64>,
}

impl Emitter<'_> {
    pub(super) fn load(&self, load: Inst) {
        if let Some(piece) = self.loads.piece_of(load) {
            if piece.first == load {
                self.load_piece(piece);
            }
            return;
        }
        let Some(access) = self.access(load) else {
            return self.define_vector(load, self.lane_by_lane(load));
        };
        let (holds, gather) = (self.holds(access.address), || self.in_a_loop(access, None));
        let vector = match self.shapes.of(access.address).stride() {
            None => self.gather(access),
            Some(0) => {
                let one = || self.splat(self.load_at(access, access.ty, 0));
                self.choose(holds, Odds::Likely, one, gather)
            }
            Some(stride) => {
                let partly = || match self.has_masked_form(access, stride) {
                    true => self.choose(holds, Odds::Likely, || self.masked_load(access), gather),
                    false => gather(),
                };
                self.choose(
                    self.builder.and(holds, self.is_full()),
                    Odds::Likely,
                    || self.load_all(access, stride),
                    partly,
                )
            }
        };
        if !self.shapes.of(load.value()).is_guarded() {
            self.define_vector(load, Some(vector));
        } else {
            self.write(Slot::Value(load.value(), Part::Fallback), vector);
            self.write(Slot::Value(load.value(), Part::Base), self.builder.extract_element(vector, self.lane(0)));
            self.write(Slot::Value(load.value(), Part::Holds), holds);
        }
    }

    fn load_piece(&self, Piece { first, start, word, words, members }: &Piece) {
        let addresses = self.as_fallback(|| self.vector(first.operand(0)));
        let addresses = self.advance(addresses, self.types.int(64).const_int(*start));
        let zeros = gathers::zeros(self.widener.module, word.vector(*words));
        let fields = gathers::call(self.widener.module, &self.builder, *word, *words, self.or_else(addresses, zeros));
        for &(load, at) in members {
            let conversion = if load.ty().is_pointer() { Opcode::LLVMIntToPtr } else { Opcode::LLVMBitCast };
            self.define_vector(load, Some(self.builder.cast(conversion, fields[at], load.ty().vector(self.lanes))));
        }
    }

    /// Gives the lanes that are not running a `harmless` address, since a mask would cost a branch for each lane.
    fn or_else(&self, addresses: Value, harmless: Value) -> Value {
        let harmless = self.builder.cast(Opcode::LLVMAddrSpaceCast, harmless, addresses.ty().scalar());
        self.builder.select(self.flags(self.running()), addresses, self.splat(harmless))
    }

    pub(super) fn access(&self, inst: Inst) -> Option<Access> {
        let (address, ty) = (inst.operand(address_index(inst)), accessed_type(inst));
        let layout = self.widener.module.layout();
        let size = (layout.bits(ty) == 8 * layout.size(ty)).then(|| layout.size(ty) as i64);
        types::members(ty).is_none().then(|| Access { address, ty, align: inst.align(), size })
    }

    pub(super) fn has_masked_form(&self, access: Access, stride: i64) -> bool {
        let sizes: &[i64] = match self.widener.level {
            CpuLevel::Sse => &[],
            CpuLevel::Avx2 => &[4, 8],
            _ => &[1, 2, 4, 8],
        };
        access.size == Some(stride) && sizes.contains(&stride)
    }

    pub(super) fn lane(&self, lane: u32) -> Value {
        self.types.int(32).const_int(lane.into())
    }

    fn load_at(&self, access: Access, ty: Type, offset: i64) -> Value {
        let load = self.builder.load(ty, self.builder.offset(self.base(access.address), offset));
        load.set_align(align_at(access, offset));
        load.value()
    }

    pub(super) fn reversed(&self, vector: Value) -> Value {
        self.builder.shuffle(vector, vector, (0..self.lanes).rev().map(Some))
    }

    /// For when every lane is running.
    fn load_all(&self, access: Access, stride: i64) -> Value {
        let (lanes, wide) = (self.lanes, access.ty.vector(self.lanes));
        if let Some(records) = self.load_records(access, stride) {
            return records;
        }
        match access.size.filter(|size| stride % size == 0).map(|size| (size, stride / size)) {
            Some((_, -1)) => self.reversed(self.load_at(access, wide, stride * i64::from(lanes - 1))),
            Some((size, step)) if (1..=MAX_INTERLEAVE.into()).contains(&step) => {
                // The last piece overlaps the one before it, so that nothing past the last lane is read.
                let (step, last_start) = (step as u32, (step as u32 - 1) * (lanes - 1));
                (0..step).map(|piece| (piece * lanes).min(last_start)).fold(wide.poison(), |result, start| {
                    let source = |lane: u32| (lane * step).checked_sub(start).filter(|&at| at < lanes);
                    let picks = (0..lanes).map(|lane| Some(source(lane).map_or(lane, |at| lanes + at)));
                    self.builder.shuffle(result, self.load_at(access, wide, size * i64::from(start)), picks)
                })
            }
            _ => (0..lanes).fold(wide.poison(), |result, lane| {
                let element = self.load_at(access, access.ty, stride.wrapping_mul(lane.into()));
                self.builder.insert_element(result, element, self.lane(lane))
            }),
        }
    }

    /// Small structs such as RGB pixels arrive as integers of three or six bytes. One byte shuffle spreads those in
    /// 16 bytes of memory over a register.
    fn load_records(&self, access: Access, stride: i64) -> Option<Value> {
        const PIECE: u32 = 16;
        let bytes = access.ty.int_bits().filter(|bits| matches!(bits, 24 | 48))? / 8;
        let (container, builder) = (bytes.next_power_of_two(), &self.builder);
        let stride = u32::try_from(stride).ok().filter(|stride| (bytes..=container).contains(stride))?;
        let last_start = (stride * (self.lanes - 1) + bytes).checked_sub(PIECE)?;
        let piece = self.types.int(8).vector(PIECE);
        let spread = |first_lane: u32| {
            let start = (first_lane * stride).min(last_start);
            let source = |at: u32| (first_lane + at / container) * stride + at % container - start;
            let picks = (0..PIECE).map(|at| Some(if at % container < bytes { source(at) } else { PIECE }));
            builder.shuffle(self.load_at(access, piece, start.into()), piece.zero(), picks)
        };
        let mut parts: Vec<_> = (0..self.lanes).step_by((PIECE / container) as usize).map(spread).collect();
        while parts.len() > 1 {
            let length = 2 * self.lanes * container / parts.len() as u32;
            parts = parts.chunks(2).map(|pair| builder.shuffle(pair[0], pair[1], (0..length).map(Some))).collect();
        }
        let containers = builder.bitcast(parts[0], self.container(access.ty).vector(self.lanes));
        Some(builder.resize(containers, access.ty.vector(self.lanes), false))
    }

    fn masked_load(&self, access: Access) -> Value {
        self.masked("llvm.masked.load", access, None, self.base(access.address), self.running())
    }

    pub(super) fn masked_store(&self, access: Access, vector: Value) {
        self.masked("llvm.masked.store", access, Some(vector), self.base(access.address), self.running());
    }

    /// Loads or stores one lane after another, and returns what is loaded. It is for when a guess has failed, where
    /// small code matters more than speed.
    pub(super) fn in_a_loop(&self, access: Access, stored: Option<Value>) -> Value {
        let builder = &self.builder;
        if self.has_scattered_form(access) {
            let addresses = self.as_fallback(|| self.vector(access.address));
            let name = if stored.is_some() { "llvm.masked.scatter" } else { "llvm.masked.gather" };
            return self.masked(name, access, stored, addresses, self.running());
        }
        let (pointer, container) = (self.types.pointer(), self.container(access.ty));
        let convert = |value: Value, to: Type| if value.ty() == to { value } else { builder.resize(value, to, false) };
        let (addresses, values) = (self.slot(Slot::Addresses).value(), self.buffer(container.vector(self.lanes)));
        builder.store(self.as_fallback(|| self.vector(access.address)), addresses);
        if let Some(vector) = stored {
            builder.store(convert(vector, container.vector(self.lanes)), values);
        }
        self.repeat_for_lanes(self.running(), |lane, _, _| {
            let in_memory = (builder.load(pointer, builder.index(pointer, addresses, &[lane])).value(), access.ty);
            let in_buffer = (builder.index(container, values, &[lane]), container);
            let (from, to) = if stored.is_some() { (in_buffer, in_memory) } else { (in_memory, in_buffer) };
            let load = builder.load(from.1, from.0);
            load.set_align(1);
            builder.store(convert(load.value(), to.1), to.0).set_align(1);
        });
        let loaded = || builder.load(container.vector(self.lanes), values).value();
        stored.unwrap_or_else(|| convert(loaded(), access.ty.vector(self.lanes)))
    }

    /// The type in which a vector register holds `ty`, such as `i32` for `i24`.
    fn container(&self, ty: Type) -> Type {
        ty.int_bits().map_or(ty, |bits| self.types.int(bits.next_power_of_two().max(8)))
    }

    fn has_scattered_form(&self, access: Access) -> bool {
        self.widener.level == CpuLevel::Avx512 && matches!(access.size, Some(4 | 8))
    }

    fn gather(&self, access: Access) -> Value {
        self.scattered(access, self.as_fallback(|| self.vector(access.address)), None)
    }

    pub(super) fn scatter(&self, access: Access, vector: Value) {
        self.scattered(access, self.as_fallback(|| self.vector(access.address)), Some(vector));
    }

    /// Does a load or a store at `addresses` rather than its own. Returns what is loaded.
    pub(super) fn access_each(&self, inst: Inst, addresses: Value, stored: Option<Value>) -> Option<Value> {
        let access = self.access(inst).expect("it accesses one number");
        Some(self.scattered(access, addresses, stored)).filter(|_| stored.is_none())
    }

    fn scattered(&self, access: Access, addresses: Value, stored: Option<Value>) -> Value {
        let name = if stored.is_some() { "llvm.masked.scatter" } else { "llvm.masked.gather" };
        if stored.is_some() && self.has_scattered_form(access) {
            return self.masked(name, access, stored, addresses, self.running());
        }
        let harmless =
            if stored.is_some() { self.buffer(access.ty) } else { gathers::zeros(self.widener.module, access.ty) };
        let addresses = self.or_else(addresses, harmless);
        if stored.is_none() && access.size.is_some() {
            return gathers::call(self.widener.module, &self.builder, access.ty, 1, addresses)[0];
        }
        self.masked(name, access, stored, addresses, self.types.int(self.lanes).const_int(-1))
    }

    fn masked(&self, name: &str, access: Access, stored: Option<Value>, address: Value, mask: Value) -> Value {
        let (wide, flags) = (access.ty.vector(self.lanes), self.flags(mask));
        let args = stored.map_or([address, flags, wide.zero()], |vector| [vector, address, flags]);
        let call = self.builder.intrinsic(name, &[wide, address.ty()], &args);
        let align = self.types.attribute("align", align_at(access, access.size.unwrap_or(1)).into());
        call.attributes().add(Place::Param(stored.is_some().into()), align);
        call.value()
    }
}

pub fn align_at(access: Access, offset: i64) -> u32 {
    access.align.min(1 << offset.trailing_zeros().min(31))
}
