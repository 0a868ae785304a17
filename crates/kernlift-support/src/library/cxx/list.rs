//! The links of `std::list`, a ring that includes the list's own head.

use core::cell::Cell;
use core::ptr;

#[repr(C)]
struct Node {
    next: Cell<Link>,
    previous: Cell<Link>,
}

type Link = &'static Node;

fn join(first: Link, second: Link) {
    first.next.set(second);
    second.previous.set(first);
}

#[unsafe(export_name = "__kernlift_lib__ZNSt8__detail15_List_node_base7_M_hookEPS0_")]
extern "C" fn insert(node: Link, before: Link) {
    join(before.previous.get(), node);
    join(node, before);
}

#[unsafe(export_name = "__kernlift_lib__ZNSt8__detail15_List_node_base9_M_unhookEv")]
extern "C" fn remove(node: Link) {
    join(node.previous.get(), node.next.get());
}

#[unsafe(export_name = "__kernlift_lib__ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_")]
extern "C" fn splice(before: Link, first: Link, end: Link) {
    if !ptr::eq(before, end) && !ptr::eq(first, end) {
        let last = end.previous.get();
        join(first.previous.get(), end);
        join(before.previous.get(), first);
        join(last, before);
    }
}

#[unsafe(export_name = "__kernlift_lib__ZNSt8__detail15_List_node_base10_M_reverseEv")]
extern "C" fn reverse(head: Link) {
    let mut node = head;
    loop {
        node.next.swap(&node.previous);
        node = node.previous.get();
        if ptr::eq(node, head) {
            return;
        }
    }
}

#[unsafe(export_name = "__kernlift_lib__ZNSt8__detail15_List_node_base4swapERS0_S1_")]
extern "C" fn swap(a: Link, b: Link) {
    let ends = |head: Link| (head.next.get(), head.previous.get());
    for (new, old, (first, last)) in [(a, b, ends(b)), (b, a, ends(a))] {
        if ptr::eq(first, old) {
            join(new, new);
        } else {
            join(new, first);
            join(last, new);
        }
    }
}
