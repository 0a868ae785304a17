//! Which stores together fill a record for each lane, with no gap between the lanes, and which may go past the cache.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Block, Function, Inst, Layout, Type};

use super::emit::is_elementwise;
use super::flow::Flow;
use super::shape::Shapes;
use super::{Widener, is_rare, types};
use crate::targets::cpu::addresses::split;

pub const CACHE_LINE: i64 = crate::targets::cpu::CACHE_LINE as i64;
const MAX_FIELDS: i64 = 8;
/// A launch that writes this much, and reads more, would push its own output out of the cache.
const STREAMED_BYTES: i64 = 16 << 20;

pub struct Record {
    /// By address.
    pub fields: Vec<Inst>,
    /// Where all are done.
    pub last: Inst,
    pub stride: i64,
    pub streams: bool,
}

pub struct StorePlan {
    records: Vec<Record>,
    places: HashMap<Inst, usize>,
    /// From how many items on the records that may stream do.
    pub items_to_stream: i64,
}

impl StorePlan {
    pub fn of(widener: &Widener, function: Function, flow: &Flow, shapes: &Shapes, lanes: u32) -> Self {
        let (layout, mut records) = (widener.module.layout(), Vec::new());
        let may_stream = widener.maps.contains(&function) && !orders_memory(widener, function);
        let loads = function.insts().into_iter().filter(|inst| may_stream && inst.is(LLVMLoad));
        let read: HashSet<_> = loads.map(|load| split(load.operand(0), layout).0.root).collect();
        for (&block, depth) in flow.order.iter().zip(flow.loop_depths()) {
            for mut record in records_in(block, shapes, layout) {
                let root = split(record.last.operand(1), layout).0.root;
                let is_local = root.as_inst().is_some_and(|root| root.is(LLVMAlloca));
                let is_whole_lines = record.stride * i64::from(lanes) % CACHE_LINE == 0;
                record.streams = may_stream && depth == 0 && is_whole_lines && !is_local && !read.contains(&root);
                records.push(record);
            }
        }
        let streamed: i64 = records.iter().filter(|record| record.streams).map(|record| record.stride).sum();
        let places = (0..).zip(&records).flat_map(|(at, record)| record.fields.iter().map(move |&field| (field, at)));
        Self { places: places.collect(), records, items_to_stream: STREAMED_BYTES / streamed.max(1) }
    }

    pub fn record_of(&self, store: Inst) -> Option<&Record> {
        self.places.get(&store).map(|&at| &self.records[at])
    }
}

/// A store past the cache may be overtaken by a later one, unless that is locked, as those of the rare functions are.
fn orders_memory(widener: &Widener, function: Function) -> bool {
    let usual = widener.graph.reached_from(function).into_iter().filter(|&function| !is_rare(function));
    usual.flat_map(Function::insts).any(|inst| inst.ordering().is_some() || inst.is_volatile())
}

/// A record's fields wait for its last, so nothing between them may touch memory.
fn records_in(block: Block, shapes: &Shapes, layout: Layout) -> Vec<Record> {
    let (mut records, mut open, mut fields) = (Vec::new(), None, IndexMap::new());
    for inst in block.insts().into_iter().filter(|&inst| !is_elementwise(inst)) {
        let Some((ty, size, stride)) = as_field(inst, shapes, layout) else {
            open = None;
            continue;
        };
        let (origin, offset) = split(inst.operand(1), layout);
        let key = Some((origin, ty, stride));
        if open != key || fields.contains_key(&offset) {
            (open, fields) = (key, IndexMap::new());
        }
        fields.insert_sorted(offset, inst);
        let is_gapless = fields.keys().zip(fields.keys().skip(1)).all(|(low, high)| high.wrapping_sub(*low) == size);
        if fields.len() as i64 * size == stride && is_gapless {
            records.push(Record { fields: fields.values().copied().collect(), last: inst, stride, streams: false });
            open = None;
        }
    }
    records
}

/// Its type, its size and its stride.
fn as_field(store: Inst, shapes: &Shapes, layout: Layout) -> Option<(Type, i64, i64)> {
    let is_plain = store.is(LLVMStore) && store.ordering().is_none() && !store.is_volatile();
    let ty = (is_plain && shapes.interleaved.local_of(store).is_none()).then(|| store.operand(0).ty())?;
    let (size, stride) = (layout.size(ty) as i64, shapes.of(store.operand(1)).stride()?);
    let is_number = types::members(ty).is_none() && layout.bits(ty) == 8 * layout.size(ty);
    (is_number && (size..=MAX_FIELDS * size).contains(&stride) && stride % size == 0).then_some((ty, size, stride))
}
