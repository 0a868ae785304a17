//! Loads and stores: plain ones where addresses are consecutive, and gathers and scatters elsewhere.

use kernlift_bundle::CpuLevel;
use kernlift_llvm::{Inst, Place, Type, Value};

use super::{Emitter, Odds, Slot};
use crate::targets::cpu::widen::shape::{Part, Shape};
use crate::targets::cpu::widen::types;

/// Up to this many elements apart, loading all that lies between the lanes is quicker than loading each lane.
const MAX_INTERLEAVE: u32 = 4;

/// A load or a store of one number.
#[derive(Clone, Copy)]
struct Access {
    address: Value,
    ty: Type,
    align: u32,
    /// In bytes. `None` for a type such as `i1`, which lies closer in a vector than in an array.
    size: Option<i64>,
}

impl Emitter<'_> {
    pub(super) fn load(&self, load: Inst) {
        let Some(access) = self.access(load, load.operand(0), load.ty()) else {
            return self.define_vector(load, self.lane_by_lane(load));
        };
        let (holds, gather) = (self.holds(access.address), || self.gather(access));
        let vector = match self.shapes.of(access.address).stride() {
            None => gather(),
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
        self.define_vector(load, Some(vector));
        if self.shapes.of(load.value()).is_guarded() {
            self.write(Slot::Value(load.value(), Part::Base), self.builder.extract_element(vector, self.lane(0)));
            self.write(Slot::Value(load.value(), Part::Holds), holds);
        }
    }

    pub(super) fn store(&self, store: Inst) {
        let (value, address) = (store.operand(0), store.operand(1));
        if [value, address].map(|operand| self.shapes.of(operand)) == [Shape::UNIFORM; 2] {
            return self.uniform(store);
        }
        let Some(access) = self.access(store, address, value.ty()) else {
            self.lane_by_lane(store);
            return;
        };
        let (vector, holds) = (self.vector(value), self.holds(address));
        let scatter = || self.scatter(access, vector);
        let Some(stride) = self.shapes.of(address).stride() else { return scatter() };
        let partly = || match self.has_masked_form(access, stride) {
            true => {
                self.either(holds, Odds::Likely, || self.masked_store(access, vector), scatter);
            }
            false => scatter(),
        };
        self.either(
            self.builder.and(holds, self.is_full()),
            Odds::Likely,
            || self.store_all(access, stride, vector),
            partly,
        );
    }

    fn access(&self, inst: Inst, address: Value, ty: Type) -> Option<Access> {
        let layout = self.widener.module.layout();
        let size = (layout.bits(ty) == 8 * layout.size(ty)).then(|| layout.size(ty) as i64);
        let is_plain = types::members(ty).is_none() && address.ty() == self.types.pointer();
        is_plain.then(|| Access { address, ty, align: inst.align(), size })
    }

    fn has_masked_form(&self, access: Access, stride: i64) -> bool {
        let sizes: &[i64] = match self.widener.level {
            CpuLevel::Sse => &[],
            CpuLevel::Avx2 => &[4, 8],
            CpuLevel::Avx512 => &[1, 2, 4, 8],
        };
        access.size == Some(stride) && sizes.contains(&stride)
    }

    fn lane(&self, lane: u32) -> Value {
        self.types.int(32).const_int(lane.into())
    }

    fn load_at(&self, access: Access, ty: Type, offset: i64) -> Value {
        let load = self.builder.load(ty, self.builder.offset(self.base(access.address), offset));
        load.set_align(align_at(access, offset));
        load.value()
    }

    fn store_at(&self, access: Access, value: Value, offset: i64) {
        self.builder
            .store(value, self.builder.offset(self.base(access.address), offset))
            .set_align(align_at(access, offset));
    }

    fn reversed(&self, vector: Value) -> Value {
        self.builder.shuffle(vector, vector, (0..self.lanes).rev().map(Some))
    }

    /// For when every lane is running.
    fn load_all(&self, access: Access, stride: i64) -> Value {
        let (lanes, wide) = (self.lanes, access.ty.vector(self.lanes));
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

    /// For when every lane is running.
    fn store_all(&self, access: Access, stride: i64, vector: Value) {
        match access.size {
            Some(size) if stride == size => self.store_at(access, vector, 0),
            Some(size) if stride == -size => {
                self.store_at(access, self.reversed(vector), stride * i64::from(self.lanes - 1))
            }
            _ => {
                for lane in 0..self.lanes {
                    self.store_at(
                        access,
                        self.builder.extract_element(vector, self.lane(lane)),
                        stride.wrapping_mul(lane.into()),
                    );
                }
            }
        }
    }

    fn masked_load(&self, access: Access) -> Value {
        self.masked("llvm.masked.load", access, None, self.base(access.address), self.running())
    }

    fn masked_store(&self, access: Access, vector: Value) {
        self.masked("llvm.masked.store", access, Some(vector), self.base(access.address), self.running());
    }

    fn gather(&self, access: Access) -> Value {
        let (addresses, mask) = self.scattered_addresses(access);
        self.masked("llvm.masked.gather", access, None, addresses, mask)
    }

    fn scatter(&self, access: Access, vector: Value) {
        let (addresses, mask) = self.scattered_addresses(access);
        self.masked("llvm.masked.scatter", access, Some(vector), addresses, mask);
    }

    /// Where the processor has no such instruction, a mask costs a branch for each lane. So the lanes that are not
    /// running get a harmless address instead.
    fn scattered_addresses(&self, access: Access) -> (Value, Value) {
        let addresses = self.vector(access.address);
        if self.widener.level == CpuLevel::Avx512 && matches!(access.size, Some(4 | 8)) {
            return (addresses, self.running());
        }
        let harmless = self.scratch(access.ty);
        harmless.set_align(harmless.align().max(access.align));
        let with_harmless = || self.builder.select(self.flags(self.running()), addresses, self.splat(harmless.value()));
        (self.choose(self.is_full(), Odds::Even, || addresses, with_harmless), self.types.int(self.lanes).const_int(-1))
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

fn align_at(access: Access, offset: i64) -> u32 {
    access.align.min(1 << offset.trailing_zeros().min(31))
}
