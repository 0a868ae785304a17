//! The red-black tree of `std::map` and `std::set`. Its header is red, is the root's parent, has the root as its own
//! parent, and has the first and last nodes as its children.

use core::cell::Cell;
use core::ptr;

#[repr(C)]
struct Node {
    colour: Cell<u32>,
    parent: Cell<Option<Link>>,
    children: [Cell<Option<Link>>; 2],
}

type Link = &'static Node;

const RED: u32 = 0;
const BLACK: u32 = 1;

/// The other side is `!side`.
type Side = bool;
const LEFT: Side = false;
const RIGHT: Side = true;

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

impl Node {
    fn parent(&self) -> Link {
        // SAFETY: only the header of an empty tree has none, and it is never asked.
        unsafe { self.parent.get().unwrap_unchecked() }
    }

    fn slot(&self, side: Side) -> &Cell<Option<Link>> {
        &self.children[usize::from(side)]
    }

    fn child(&self, side: Side) -> Option<Link> {
        self.slot(side).get()
    }

    fn red_child(&self, side: Side) -> Option<Link> {
        self.child(side).filter(|child| child.is_red())
    }

    fn side(&'static self) -> Side {
        self.parent().child(RIGHT) == Some(self)
    }

    fn is_red(&self) -> bool {
        self.colour.get() == RED
    }

    fn is_header(&self) -> bool {
        self.is_red() && self.parent().parent() == self
    }

    fn outermost(mut self: Link, side: Side) -> Link {
        while let Some(child) = self.child(side) {
            self = child;
        }
        self
    }

    /// The header follows the last node, and precedes the first.
    fn neighbour(mut self: Link, side: Side) -> Link {
        if let Some(child) = self.child(side) {
            return child.outermost(!side);
        }
        while !self.parent().is_header() && self.side() == side {
            self = self.parent();
        }
        self.parent()
    }

    fn adopt(&'static self, side: Side, child: Option<Link>) {
        self.slot(side).set(child);
        child.inspect(|child| child.parent.set(Some(self)));
    }

    fn give_place_to(&'static self, other: Option<Link>, header: Link) {
        let parent = self.parent();
        if parent == header { &header.parent } else { parent.slot(self.side()) }.set(other);
        other.inspect(|other| other.parent.set(Some(parent)));
    }

    /// Rotates it above its parent, and the two exchange colours.
    fn raise(&'static self, header: Link) {
        let (parent, side) = (self.parent(), self.side());
        parent.give_place_to(Some(self), header);
        parent.adopt(side, self.child(!side));
        self.adopt(!side, Some(parent));
        self.colour.swap(&parent.colour);
    }
}

stand_in! {
    _ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base(node: Link) -> Link = node.neighbour(RIGHT);
    _ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base(node: Link) -> Link = node.neighbour(RIGHT);
    _ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base(node: Link) -> Link = previous(node);
    _ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base(node: Link) -> Link = previous(node);
}

fn previous(node: Link) -> Link {
    node.child(RIGHT).filter(|_| node.is_header()).unwrap_or_else(|| node.neighbour(LEFT))
}

#[unsafe(export_name = "__kernlift_lib__ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_")]
unsafe extern "C" fn insert(is_left: bool, new: *mut Node, parent: Link, header: Link) {
    // SAFETY: `new` is memory for a node, which the tree now owns.
    let mut node: Link = unsafe {
        new.write(Node { colour: RED.into(), parent: Some(parent).into(), children: Default::default() });
        &*new
    };
    if parent == header {
        [&header.parent, header.slot(LEFT), header.slot(RIGHT)].into_iter().for_each(|link| link.set(Some(node)));
    } else {
        let side = !is_left;
        parent.slot(side).set(Some(node));
        if header.child(side) == Some(parent) {
            header.slot(side).set(Some(node));
        }
    }
    while node.parent() != header && node.parent().is_red() {
        let (parent, grandparent) = (node.parent(), node.parent().parent());
        let Some(uncle) = grandparent.red_child(!parent.side()) else {
            let middle = if node.side() == parent.side() { parent } else { node };
            if middle == node {
                node.raise(header);
            }
            middle.raise(header);
            break;
        };
        parent.colour.set(BLACK);
        uncle.colour.set(BLACK);
        grandparent.colour.set(RED);
        node = grandparent;
    }
    header.parent().colour.set(BLACK);
}

#[unsafe(export_name = "__kernlift_lib__ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_")]
extern "C" fn remove(node: Link, header: Link) -> Link {
    for side in [LEFT, RIGHT] {
        if header.child(side) == Some(node) {
            header.slot(side).set(Some(node.neighbour(!side)));
        }
    }
    // A node with two children is replaced by the next one, so it is that one's place which goes.
    let leaving = node.child(LEFT).and(node.child(RIGHT)).map_or(node, |right| right.outermost(LEFT));
    let child = leaving.child(LEFT).or(leaving.child(RIGHT));
    match child {
        Some(child) => child.colour.set(BLACK),
        None if leaving.is_red() => {}
        None => add_black_above(leaving, header),
    }
    leaving.give_place_to(child, header);
    if leaving != node {
        node.give_place_to(Some(leaving), header);
        [LEFT, RIGHT].into_iter().for_each(|side| leaving.adopt(side, node.child(side)));
        leaving.colour.set(node.colour.get());
    }
    node
}

/// Gives the paths through `node` one more black node than the others have.
fn add_black_above(mut node: Link, header: Link) {
    while !node.is_red() && node.parent() != header {
        let (parent, side) = (node.parent(), node.side());
        let Some(sibling) = parent.child(!side) else { return };
        if sibling.is_red() {
            sibling.raise(header);
        } else if let Some(far) = sibling.red_child(!side) {
            sibling.raise(header);
            return far.colour.set(BLACK);
        } else if let Some(near) = sibling.red_child(side) {
            near.raise(header);
        } else {
            sibling.colour.set(RED);
            node = parent;
        }
    }
    node.colour.set(BLACK);
}
