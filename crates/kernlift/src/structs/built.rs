//! Lays out a launch's structs in the device's memory, and copies back what it changed within them.

use kernlift_bundle::{Element, Field, FieldKind, ParamKind, Scalar, StructType};

use super::{Member, Members, Problem, Struct};
use crate::argument::{self, Value};
use crate::memory::Memory;
use crate::number::Number;
use crate::{Device, Error};

/// The structs of one launch.
pub(crate) struct Built<'a> {
    device: &'a Device,
    types: &'a [StructType],
    structs: Vec<(Memory, Image<'a>)>,
}

struct Image<'a> {
    bytes: Vec<u8>,
    copies: Vec<Copied<'a>>,
}

/// A buffer whose contents lie in a struct.
struct Copied<'a> {
    buffer: &'a Memory,
    range: std::ops::Range<usize>,
    /// The field's type and the buffer's, for one number.
    converted: Option<(Scalar, Scalar)>,
}

impl<'a> Built<'a> {
    pub fn new(device: &'a Device, types: &'a [StructType]) -> Self {
        Self { device, types, structs: Vec::new() }
    }

    /// Returns its address. `ty` is a position among the types.
    pub fn add(&mut self, given: &Struct<'a>, ty: Option<usize>) -> Result<u64, Problem> {
        self.allocate(&given.members(1)?, ty, "")
    }

    fn allocate(&mut self, members: &Members<'a>, ty: Option<usize>, path: &str) -> Result<u64, Problem> {
        let guessed;
        let ty = match ty.and_then(|ty| self.types.get(ty)).or_else(|| self.with_most_names(members)) {
            Some(ty) => ty,
            None => {
                guessed = in_order(members, path)?;
                &guessed
            }
        };
        let memory = Memory::allocate(self.device, ty.bytes as usize)?;
        let mut image = Image { bytes: vec![0; memory.bytes.max(1)], copies: Vec::new() };
        self.fill(&mut image, 0, members, ty, path)?;
        // SAFETY: the memory is new, and has this size.
        unsafe { self.device.driver.write(memory.address, &image.bytes) }?;
        let address = memory.address;
        self.structs.push((memory, image));
        Ok(address)
    }

    /// What an untyped pointer leads to: the first type that has the most of the names, and at least half.
    fn with_most_names(&self, members: &Members) -> Option<&'a StructType> {
        let score = |ty: &StructType| members.iter().filter(|(name, _)| named(ty, name).is_some()).count();
        let best = self.types.iter().rev().max_by_key(|ty| score(ty))?;
        (score(best) > 0 && 2 * score(best) >= members.len()).then_some(best)
    }

    fn fill(
        &mut self,
        image: &mut Image<'a>,
        start: usize,
        members: &Members<'a>,
        ty: &StructType,
        path: &str,
    ) -> Result<(), Problem> {
        let has_names = ty.fields.iter().any(|field| !field.name.is_empty());
        if !has_names && members.len() != ty.fields.len() {
            let (wanted, given) = (ty.fields.len(), members.len());
            let which = if path.is_empty() { "its struct".into() } else { format!("`{}`", path.trim_end_matches('.')) };
            return Err(Problem::Unfit(format!("{which} has {wanted} fields, which go in order, and it got {given}")));
        }
        for (at, (name, member)) in members.iter().enumerate() {
            let path = format!("{path}{name}");
            let field = if has_names { named(ty, name) } else { ty.fields.get(at) };
            let field = field.ok_or_else(|| {
                let names: Vec<_> = ty.fields.iter().map(|field| field.name.as_str()).collect();
                Problem::Unfit(format!("`{path}` is no field of `{}`, which has {}", ty.name, names.join(", ")))
            })?;
            if has_names && members[..at].iter().any(|(earlier, _)| earlier == name) {
                return Err(Problem::Unfit(format!("it got `{path}` twice")));
            }
            self.set(image, start.saturating_add(field.offset as usize), field.kind, member, &path)?;
        }
        Ok(())
    }

    fn set(
        &mut self,
        image: &mut Image<'a>,
        at: usize,
        kind: FieldKind,
        member: &Member<'a>,
        path: &str,
    ) -> Result<(), Problem> {
        let unfit =
            |problem: String| Problem::Unfit(format!("its field `{path}` is `{}`, and {problem}", type_name(kind)));
        let mut copy = None;
        let bytes = match (kind, member) {
            (FieldKind::Struct(ty), Member::Struct(inner)) => {
                let ty = self.types.get(ty).ok_or_else(|| unfit("that type is missing".into()))?;
                return self.fill(image, at, inner, ty, &format!("{path}."));
            }
            (FieldKind::Plain { kind, pointee }, Member::Struct(inner)) if may_lead_to_struct(kind, pointee) => {
                self.allocate(inner, pointee, &format!("{path}."))?.to_le_bytes().to_vec()
            }
            (_, Member::Struct(_)) => return Err(unfit("it got a struct".into())),
            (FieldKind::Plain { kind, .. }, &Member::Value(value)) => match (number_type(kind), value.buffer()) {
                (Some(own), Some((buffer, given))) => {
                    let is_one = |scalar: &Scalar| scalar.size() == buffer.bytes;
                    let given = given.scalar.filter(is_one).ok_or_else(|| unfit("it got an array".into()))?;
                    copy = Some((buffer, Some((own, given))));
                    Number::decode(given, &read(buffer)?).encode(kind).map_err(unfit)?
                }
                _ => {
                    value.settle()?;
                    argument::bind_one(kind, value, self.device).map_err(unfit)?.concat()
                }
            },
            (FieldKind::Struct(_), Member::Value(_)) => return Err(unfit("it got none".into())),
            (FieldKind::Array(element), &Member::Value(value)) => {
                let (buffer, _) = value.buffer().ok_or_else(|| unfit("it got no buffer".into()))?;
                if buffer.bytes as u64 != element.size {
                    return Err(unfit(format!("the buffer has {} bytes", buffer.bytes)));
                }
                argument::bind_one(ParamKind::Pointer { element, writable: true }, value, self.device)
                    .map_err(unfit)?;
                copy = Some((buffer, None));
                read(buffer)?
            }
        };
        let range = at..at.saturating_add(bytes.len());
        image
            .bytes
            .get_mut(range.clone())
            .ok_or_else(|| unfit("it lies outside the struct".into()))?
            .copy_from_slice(&bytes);
        image.copies.extend(copy.map(|(buffer, converted)| Copied { buffer, range, converted }));
        Ok(())
    }

    /// Hands what the launch changed within the structs to the buffers that it came from.
    pub fn copy_back(&self) -> crate::Result<()> {
        for (memory, image) in self.structs.iter().filter(|(_, image)| !image.copies.is_empty()) {
            let now = read(memory)?;
            for Copied { buffer, range, converted } in &image.copies {
                let new = &now[range.clone()];
                if *new == image.bytes[range.clone()] {
                    continue;
                }
                let new = match *converted {
                    Some((own, given)) if own.size() != given.size() => {
                        let encoded = Number::decode(own, new).encode(ParamKind::Scalar(given));
                        encoded.map_err(|problem| {
                            Error::Usage(format!("a field's result does not fit {given}: {problem}"))
                        })?
                    }
                    _ => new.to_vec(),
                };
                buffer.expose();
                // SAFETY: it has the buffer's size, and the launch's caller has lent the buffer for writing.
                unsafe { buffer.driver.write(buffer.address, &new) }?;
            }
        }
        Ok(())
    }
}

/// Where the input has no types, an address looks like any other 64 bits.
pub(crate) fn may_lead_to_struct(kind: ParamKind, pointee: Option<usize>) -> bool {
    use ParamKind::*;
    pointee.is_some() || matches!(kind, Pointer { element: Element { scalar: None, .. }, .. } | Bits(64) | Bytes(8))
}

fn named<'t>(ty: &'t StructType, name: &str) -> Option<&'t Field> {
    ty.fields.iter().find(|field| field.name == name && !name.is_empty())
}

/// As C would lay out fields of the members' own types.
fn in_order(members: &Members, path: &str) -> Result<StructType, Problem> {
    let mut ty = StructType::default();
    for (name, member) in members {
        let (kind, bytes) = match member {
            Member::Value(
                Value::Number(_, Some(scalar)) | Value::Buffer(_, Element { scalar: Some(scalar), .. }, true),
            ) => (ParamKind::Scalar(*scalar), scalar.size() as u64),
            Member::Value(Value::Buffer(..)) | Member::Struct(_) => {
                (ParamKind::Pointer { element: Element { scalar: None, size: 0 }, writable: true }, 8)
            }
            Member::Value(_) => {
                return Err(Problem::Unfit(format!("the type of its field `{path}{name}` is not known")));
            }
        };
        let offset = ty.bytes.next_multiple_of(bytes);
        ty.fields.push(Field { name: String::new(), offset, kind: FieldKind::Plain { kind, pointee: None } });
        ty.bytes = offset + bytes;
    }
    ty.bytes = ty.bytes.next_multiple_of(8);
    Ok(ty)
}

fn number_type(kind: ParamKind) -> Option<Scalar> {
    match kind {
        ParamKind::Scalar(scalar) => Some(scalar),
        ParamKind::Bits(bits) => [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64]
            .into_iter()
            .find(|it| it.size() * 8 == usize::from(bits)),
        _ => None,
    }
}

fn type_name(kind: FieldKind) -> String {
    match kind {
        FieldKind::Plain { kind, .. } => argument::type_name(kind),
        FieldKind::Struct(_) => "struct".into(),
        FieldKind::Array(element) => argument::element_name(element),
    }
}

fn read(memory: &Memory) -> crate::Result<Vec<u8>> {
    let mut bytes = vec![0; memory.bytes];
    // SAFETY: there is room for all of it, and the launch's caller rules out other writers.
    unsafe { memory.read(bytes.as_mut_ptr()) }?;
    Ok(bytes)
}
