//! Follows the calls from each kernel, and decides what needs a mark.

use std::collections::{BTreeSet, HashMap, VecDeque};

use super::nim;
use super::program::{EntityId, FunctionId, Kind, Pass, Program, Target};
use crate::flags::Dialect;
use crate::source::Place;

/// How a function was first reached.
pub enum Step {
    Root,
    Call {
        caller: FunctionId,
        place: Option<Place>,
    },
    /// It cannot be marked apart from another function.
    AlongWith(FunctionId),
}

#[derive(Default)]
pub struct Reach {
    /// In the order found.
    pub functions: Vec<FunctionId>,
    pub steps: HashMap<FunctionId, Step>,
    /// For a function with no body in its own unit, the one in another.
    pub bodies: HashMap<FunctionId, FunctionId>,
    /// Those that need a mark.
    pub unmarked: BTreeSet<EntityId>,
}

struct Search<'a> {
    program: &'a Program,
    reach: Reach,
    queue: VecDeque<FunctionId>,
    /// Those that were marked along with another. They wait, so that a real call gives the chain if there is one.
    companions: Vec<(FunctionId, FunctionId)>,
    by_symbol: HashMap<&'a str, FunctionId>,
    by_spot: HashMap<&'a Place, Vec<EntityId>>,
    by_entity: HashMap<EntityId, Vec<FunctionId>>,
}

impl Reach {
    pub fn of(program: &Program) -> Self {
        let (reach, queue, companions, by_symbol, by_spot, by_entity) = Default::default();
        let mut search = Search { program, reach, queue, companions, by_symbol, by_spot, by_entity };
        let on_device = || program.functions.iter().enumerate().filter(|(_, function)| function.pass != Pass::Host);
        for (id, function) in on_device().filter(|(_, function)| !function.lacks_body) {
            search.by_symbol.extend(function.symbol.as_deref().map(|symbol| (symbol, id)));
            if let Some(entity) = program.entity_of(id).filter(|_| !function.is_generic) {
                search.by_entity.entry(entity).or_default().push(id);
            }
        }
        for (id, entity) in program.entities.iter().enumerate() {
            for spot in entity.declarations.iter().flat_map(|declaration| &declaration.spot) {
                search.by_spot.entry(spot).or_default().push(id);
            }
        }
        let roots: BTreeSet<_> = on_device().filter_map(|(id, function)| Some((function.root?, id))).collect();
        for (_, root) in roots {
            search.start_at(root, Step::Root);
        }
        while let Some((function, other)) = search.companions.pop() {
            search.start_at(function, Step::AlongWith(other));
        }
        search.mark_lambdas();
        search.reach
    }
}

impl Search<'_> {
    fn start_at(&mut self, function: FunctionId, step: Step) {
        self.add(function, step);
        while let Some(function) = self.queue.pop_front() {
            self.visit(function);
        }
    }

    fn add(&mut self, function: FunctionId, step: Step) {
        if let std::collections::hash_map::Entry::Vacant(entry) = self.reach.steps.entry(function) {
            entry.insert(step);
            self.reach.functions.push(function);
            self.queue.push_back(function);
        }
    }

    fn visit(&mut self, id: FunctionId) {
        let function = &self.program.functions[id];
        if let Kind::Written(entity) | Kind::Constant(entity) = function.kind {
            self.mark(entity, id);
            if self.program.entities[entity].stub.is_some() && self.reach.unmarked.contains(&entity) {
                return;
            }
            let elsewhere = function.symbol.as_deref().and_then(|symbol| self.by_symbol.get(symbol));
            if let Some(&body) = elsewhere.filter(|_| function.lacks_body) {
                self.reach.bodies.insert(id, body);
                self.add(body, Step::Call { caller: id, place: None });
            }
        }
        for used in &function.uses {
            if let Target::Function(callee) | Target::Lambda(callee) = used.target {
                self.add(callee, Step::Call { caller: id, place: used.place.clone() });
            }
        }
    }

    fn mark(&mut self, entity: EntityId, cause: FunctionId) {
        let entities = &self.program.entities;
        let is_done = entities[entity].spaces().has_device() && !nim::lacks_stub(&entities[entity]);
        if is_done || !self.reach.unmarked.insert(entity) {
            return;
        }
        self.companions.extend(self.by_entity.get(&entity).into_iter().flatten().map(|&function| (function, cause)));
        let spots = entities[entity].declarations.iter().flat_map(|declaration| &declaration.spot);
        let mut others: Vec<_> = spots.flat_map(|spot| &self.by_spot[spot]).copied().collect();
        if entities[entity].dialect == Dialect::Hip {
            let specialisations = (0..entities.len()).filter(|&other| entities[other].template == Some(entity));
            others.extend(specialisations.chain(entities[entity].template));
        }
        others.into_iter().for_each(|other| self.mark(other, cause));
    }

    /// To nvcc, a lambda that a host function hands to a kernel is a host function.
    fn mark_lambdas(&mut self) {
        for &id in &self.reach.functions {
            let Kind::Lambda { entity, within: Some(within) } = self.program.functions[id].kind else { continue };
            let lambda = &self.program.entities[entity];
            let inherits_device = self.reach.steps.contains_key(&within) || self.program.spaces_of(within).has_device();
            if lambda.dialect == Dialect::Cuda && !lambda.spaces().has_device() && !inherits_device {
                self.reach.unmarked.insert(entity);
            }
        }
    }
}
