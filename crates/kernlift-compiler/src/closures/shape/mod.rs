//! Reads from Rust's debug info where a type holds pointers, and of which kind.

use std::collections::HashMap;

use kernlift_bundle::closures::{Family, Layout, Part, Shape};
use serde::{Deserialize, Serialize};

pub use types::*;

use crate::entries::source_type::{SourceType, tag};

mod types;

/// The runtime aligns its copy of the captures to this.
const MAX_ALIGN: usize = 256;

/// Why a value cannot be copied to a device.
#[derive(Clone, Serialize, Deserialize)]
pub struct Unfit {
    pub why: Why,
    /// The name of the type at fault.
    pub culprit: String,
    /// The members that lead to it, from the outside in. Those of the runtime's own types are left out.
    pub path: Vec<String>,
    /// The outermost member of the runtime's closure, such as `items`.
    pub role: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Why {
    Pointer,
    Cell,
    InBuffer,
    OverAligned,
}

type Parts = Vec<(usize, Part)>;

#[derive(Default)]
struct Builder {
    layouts: Shape,
    /// By the type's unique name, since a type may lead back to itself.
    known: HashMap<String, usize>,
}

pub fn of(ty: SourceType) -> Result<Shape, Unfit> {
    let mut builder = Builder::default();
    builder.layout(ty)?;
    Ok(builder.layouts)
}

/// As if it held no pointers.
pub fn plain(ty: SourceType) -> Shape {
    vec![Layout { size: ty.size() as usize, align: alignment(ty).min(MAX_ALIGN), parts: Vec::new() }]
}

/// Those of the functions and vtables that a value of this shape may hold.
pub fn families(shape: &Shape) -> impl Iterator<Item = Family> {
    let family =
        |(_, part): &(_, Part)| if let Part::Function(it) | Part::Object(it) = *part { Some(it) } else { None };
    shape.iter().flat_map(|layout| &layout.parts).filter_map(family)
}

fn unfit<T>(why: Why, ty: SourceType) -> Result<T, Unfit> {
    Err(Unfit { why, culprit: ty.name(), path: Vec::new(), role: String::new() })
}

fn is_reference(name: &str) -> bool {
    name.starts_with('&') || name.starts_with("alloc::boxed::Box<")
}

impl Builder {
    fn layout(&mut self, ty: SourceType) -> Result<usize, Unfit> {
        let (index, size) = (self.layouts.len(), ty.size() as usize);
        if let Some(name) = unique_name(ty)
            && let known = *self.known.entry(name).or_insert(index)
            && known != index
        {
            return Ok(known);
        }
        let align = alignment(ty);
        if align > MAX_ALIGN {
            return unfit(Why::OverAligned, ty);
        }
        self.layouts.push(Layout { size, align, parts: Vec::new() });
        self.layouts[index].parts = self.parts(ty)?;
        Ok(index)
    }

    fn parts(&mut self, ty: SourceType) -> Result<Parts, Unfit> {
        let name = ty.name();
        let part = match ty.tag() {
            _ if ty.size() == 0 => return Ok(Vec::new()),
            Some(tag::POINTER) if is_reference(&name) => Part::Reference { to: self.layout(ty.base())? },
            Some(tag::POINTER) => {
                family_of_pointer(ty).map_or_else(|| unfit(Why::Pointer, ty), |it| Ok(Part::Function(it)))?
            }
            Some(tag::ARRAY) if self.parts(ty.base())?.is_empty() => return Ok(Vec::new()),
            Some(tag::ARRAY) => {
                Part::Values { of: self.layout(ty.base())?, count: (ty.size() / ty.base().size()) as usize }
            }
            Some(tag::UNION) if self.members(ty)?.is_empty() => return Ok(Vec::new()),
            Some(tag::UNION) => return unfit(Why::Pointer, ty),
            Some(tag::STRUCTURE) if is_reference(&name) => self.wide_reference(ty, &name)?,
            Some(tag::STRUCTURE) => return self.structure(ty),
            _ => return Ok(Vec::new()),
        };
        Ok(vec![(0, part)])
    }

    fn wide_reference(&mut self, ty: SourceType, name: &str) -> Result<Part, Unfit> {
        let [pointer, extra] = ty.elements()[..] else { return unfit(Why::Pointer, ty) };
        let pointee = pointer.base().base();
        let spelled = name.trim_start_matches("alloc::boxed::Box<").trim_start_matches("&mut ").trim_start_matches('&');
        if spelled.starts_with('[') || spelled == "str" || spelled.starts_with("str,") {
            Ok(Part::Slice { of: self.layout(pointee)?, length_at: extra.offset() as isize })
        } else {
            family_of_object(pointee).map_or_else(|| unfit(Why::Pointer, ty), |family| Ok(Part::Object(family)))
        }
    }

    fn structure(&mut self, ty: SourceType) -> Result<Parts, Unfit> {
        let path = path_of(ty);
        match (path.as_str(), first_argument(ty)) {
            ("core::cell::UnsafeCell", _) => unfit(Why::Cell, ty),
            ("kernlift::buffer::Buffer" | "kernlift::buffer::Span", Some(element)) => match self.parts(element) {
                Ok(parts) if parts.is_empty() => Ok(vec![(0, Part::Buffer)]),
                _ => unfit(Why::InBuffer, element),
            },
            // It often lies beside what a closure needs. All its methods are refused.
            ("kernlift::device::Device", _) => Ok(Vec::new()),
            ("alloc::vec::Vec", Some(element)) => {
                let length = ty.elements().into_iter().find(|member| member.name() == "len");
                let Some((start, length)) = first_pointer(ty).zip(length) else { return unfit(Why::Pointer, ty) };
                let length_at = length.offset() as isize - start as isize;
                Ok(vec![(start, Part::Slice { of: self.layout(element)?, length_at })])
            }
            _ => self.members(ty).map_err(|inner| {
                // The user knows an `Arc` or a `Mutex`, not what it is made of.
                let is_enum = ty.elements().iter().any(|element| element.tag() == Some(tag::VARIANT_PART));
                let is_opaque = ["core::", "alloc::", "std::"].iter().any(|it| path.starts_with(it));
                if is_opaque && !is_enum { Unfit { culprit: ty.name(), path: Vec::new(), ..inner } } else { inner }
            }),
        }
    }

    fn members(&mut self, ty: SourceType) -> Result<Parts, Unfit> {
        let mut parts = Vec::new();
        for member in ty.elements() {
            if member.tag() == Some(tag::VARIANT_PART) {
                parts.extend(self.variants(member)?);
                continue;
            }
            let inner = self.parts(member.base()).map_err(|mut unfit| {
                let name = member.name();
                if is_runtimes(ty) {
                    unfit.role = name;
                } else if !name.starts_with("__") {
                    unfit.path.insert(0, name);
                }
                unfit
            })?;
            let start = member.offset();
            parts.extend(inner.into_iter().map(|(at, part)| (start + at, part)));
        }
        Ok(parts)
    }

    fn variants(&mut self, variant_part: SourceType) -> Result<Parts, Unfit> {
        let tag = discriminant(variant_part);
        let (tag_at, tag_size) = tag.map_or((0, 0), |tag| (tag.offset(), tag.size() as usize));
        let (mut variants, mut has_pointers) = (Vec::new(), false);
        for variant in variant_part.elements() {
            let parts = self.members(variant.base())?;
            has_pointers |= !parts.is_empty();
            variants.push((tag_value(variant, tag_size).filter(|_| tag.is_some()), parts));
        }
        if !has_pointers {
            return Ok(Vec::new());
        }
        let size = variant_part.size() as usize;
        let mut add = |(tag, parts)| {
            self.layouts.push(Layout { size, align: 1, parts });
            (tag, self.layouts.len() - 1)
        };
        Ok(vec![(0, Part::Variants { tag_at, tag_size, variants: variants.into_iter().map(&mut add).collect() })])
    }
}

fn first_pointer(ty: SourceType) -> Option<usize> {
    if ty.tag() == Some(tag::POINTER) {
        return Some(0);
    }
    let members = ty.elements().into_iter().filter(|member| member.tag() == Some(tag::MEMBER));
    members.into_iter().find_map(|member| Some(member.offset() + first_pointer(member.base())?))
}
