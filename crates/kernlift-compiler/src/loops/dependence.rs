//! Refuses the dependences between iterations that the addresses show, and finds the updates that may collide.
//! What depends on the data, such as `a[order[i]] = x`, is the user's to vouch for.

use indexmap::IndexMap;

use super::Obstacle;
use super::accesses::{Access, Accesses};
use super::forms::{Change, Form};
use super::shape::Counted;
use super::updates::Update;
use crate::frame::Frame;

/// An array may lie in a struct, so only its first few elements are known to be its own.
const SURELY_ELEMENTS: i64 = 4;

const OTHER_BUFFER: &str = "write to another buffer than the one that the iterations read";
const OWN_LAUNCH: &str = "move that work to an entry of its own, and launch one after the other";

/// How an address differs between iterations.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Spread {
    /// Each has its own.
    Own,
    /// Each has a row, or memory that it found through a pointer. Those may overlap.
    Rows,
    /// By an index that it computes or reads.
    Indexed,
    /// All have the same.
    Same,
}

struct Check<'a> {
    found: &'a Accesses,
    loops: &'a [Counted],
}

/// Returns the updates that must be atomic.
pub fn check<'a>(found: &'a Accesses, loops: &'a [Counted]) -> Result<Vec<&'a Update>, Obstacle> {
    let check = Check { found, loops };
    let writes = || found.all.iter().filter(|access| access.written.is_some());
    let shared_writes = || writes().filter(|access| !access.is_private());
    let mut effects = shared_writes().map(|access| access.site).chain(found.effects.iter().copied());
    if let Some(site) = effects.find(|site| !loops.iter().any(|it| it.blocks.contains(&site.block()))) {
        let reason = "it writes, prints or allocates outside its loop, which every thread would repeat";
        return Err(Obstacle::at(site, reason, OWN_LAUNCH));
    }
    writes().filter(|access| access.is_private()).try_for_each(|write| check.local(write))?;

    let updates: Vec<_> = shared_writes().filter_map(|access| access.update.as_ref()).collect();
    let is_of_update = |it: &Access| it.update.is_some() || updates.iter().any(|update| update.old == *it.inst);
    let mut colliding = IndexMap::new();
    for write in shared_writes() {
        let mut collides = write.update.is_some() && check.spread(write) != Spread::Own;
        let neighbours =
            found.all.iter().filter(|it| it.base.zip(write.base).is_some_and(|(a, b)| a.unknown == b.unknown));
        for other in neighbours.filter(|other| check.conflicts(write, other)) {
            let commutes = |own: &Update| other.update.as_ref().is_none_or(|other| own.commutes_with(other));
            if !write.update.as_ref().is_some_and(commutes) || !is_of_update(other) {
                return Err(check.describe(write, other));
            }
            collides = true;
        }
        let alike = shared_writes().filter(|other| other.address == write.address);
        let alike: Vec<_> = alike.filter_map(|access| access.update.as_ref()).collect();
        match &write.update {
            Some(update) if collides && !update.is_observed(&alike) => drop(colliding.insert(update.store, update)),
            Some(_) if collides && check.spread(write) != Spread::Rows => {
                let reason = "it uses a value that other iterations update, which depends on their order";
                return Err(Obstacle::at(write.inst, reason, OWN_LAUNCH));
            }
            _ => {}
        }
    }
    Ok(colliding.into_values().collect())
}

impl Check<'_> {
    fn loop_of(&self, access: &Access) -> Option<usize> {
        self.loops.iter().position(|counted| counted.blocks.contains(&access.site.block()))
    }

    fn spread(&self, access: &Access) -> Spread {
        let (unknowns, (stride, start)) = (&self.found.unknowns, access.address.stride_and_start());
        match (stride.as_number(), unknowns.change(&start)) {
            _ if access.base.is_some_and(|base| base.change == Change::ByIteration) => Spread::Rows,
            (_, Change::ByIteration) => Spread::Indexed,
            (Some(0), _) => Spread::Same,
            (Some(stride), Change::Never) if stride.saturating_abs() >= access.bytes => Spread::Own,
            _ => Spread::Rows,
        }
    }

    /// A thread's copy of a local holds only what its own iterations wrote.
    fn local(&self, write: &Access) -> Result<(), Obstacle> {
        let is_same = |it: &&Access| it.base.map(|base| base.unknown) == write.base.map(|base| base.unknown);
        let mut others = self.found.all.iter().filter(is_same).filter(|it| self.loop_of(it) != self.loop_of(write));
        match self.loop_of(write).and_then(|_| others.next()) {
            Some(_) => {
                let help = "declare it inside the loop, or make it a buffer";
                Err(Obstacle::at(write.inst, "its iterations write a local variable that outlives them", help))
            }
            None => Ok(()),
        }
    }

    /// Whether `other`, in another thread, is known to touch what `write` writes. Both have one base.
    fn conflicts(&self, write: &Access, other: &Access) -> bool {
        let (Some(own), spread) = (self.loop_of(write), self.spread(write)) else { return false };
        let (stride, start) = write.address.stride_and_start();
        let (other_stride, other_start) = other.address.stride_and_start();
        let gap = other_start.plus(&start, -1);
        let is_near = |gap: i64| -other.bytes < gap && gap < write.bytes;
        let is_same_loop = self.loop_of(other) == Some(own);
        if self.loop_of(other).is_some_and(|at| at != own && self.loops[at.max(own)].continues) {
            return false;
        }
        match (spread, self.spread(other)) {
            (Spread::Same, _) if write.inst == other.inst => {
                let is_always = self.loops[own].unconditional.contains(&write.site.block()) && write.inst == write.site;
                let is_scratch = self.found.unknowns.change(&write.address) == Change::WithinIteration;
                write.written == Some(Change::ByIteration) && (is_always || is_scratch)
            }
            (Spread::Same, Spread::Same) if gap.as_number().is_some() => {
                let is_read_or_update = other.written.is_none() || write.update.is_some() || !is_same_loop;
                is_read_or_update && gap.as_number().is_some_and(is_near)
            }
            (Spread::Own | Spread::Rows, Spread::Own | Spread::Rows) if stride == other_stride => {
                // Two loops give an iteration to the same thread only if they are equally long.
                let is_in_step = self.loop_of(other).is_some_and(|at| self.found.passes[at] == self.found.passes[own]);
                let is_too_far =
                    |distance: i64| self.found.passes[own].as_number().is_some_and(|it| distance.saturating_abs() > it);
                let mut distances = distances(&gap, &stride, is_near).into_iter();
                distances.any(|distance| (distance != 0 || !is_in_step) && !is_too_far(distance))
            }
            (Spread::Own, Spread::Same) if gap.as_number().is_some() => {
                let mut distances = distances(&gap, &stride, is_near).into_iter();
                write.ty == other.ty && distances.any(|distance| (0..SURELY_ELEMENTS).contains(&distance))
            }
            _ => !is_same_loop && (write.ty == other.ty || write.ty.is_none() || other.ty.is_none()),
        }
    }

    fn describe(&self, write: &Access, other: &Access) -> Obstacle {
        let [line, own] = [other, write].map(|access| Frame::of_site(access.inst).line);
        let place = if line == own || line == 0 { String::new() } else { format!(" at line {line}") };
        let verb = if other.written.is_some() { "writes" } else { "reads" };
        let (reason, help) = match self.loop_of(other) {
            _ if write.inst == other.inst => (
                "every iteration writes the same place".to_owned(),
                "give each iteration its own element, or use a local",
            ),
            same if same == self.loop_of(write) => {
                (format!("one iteration writes what another {verb}{place}"), OTHER_BUFFER)
            }
            Some(_) => (format!("it writes what another thread {verb} in another loop{place}"), OWN_LAUNCH),
            None => (format!("it writes what every thread reads outside the loop{place}"), OTHER_BUFFER),
        };
        Obstacle::at(write.inst, reason, help)
    }
}

/// After how many iterations of this `stride` an address has crossed the `gap` to another.
fn distances(gap: &Form, stride: &Form, is_near: impl Fn(i64) -> bool) -> Vec<i64> {
    let rest = |distance: i64| gap.clone().plus(stride, distance.wrapping_neg()).as_number();
    match (gap.as_number(), stride.as_number()) {
        (_, Some(0)) => Vec::new(),
        (Some(gap), Some(stride)) => {
            let nearest = gap.wrapping_div(stride);
            (nearest.saturating_sub(1)..=nearest.saturating_add(1))
                .filter(|&distance| rest(distance).is_some_and(&is_near))
                .collect()
        }
        _ => (-SURELY_ELEMENTS..=SURELY_ELEMENTS).filter(|&distance| rest(distance).is_some()).collect(),
    }
}
