//! An ARG of `kernlift run`, with its file read and on the device.

use std::path::Path;

use kernlift::{Arg, Buffer, Device, Struct};

use crate::argument::Argument;
use crate::failure::{Failure, Result};
use crate::npy::{self, Header};
use crate::npz;

pub enum Operand<'a> {
    Number(&'a str),
    Array(&'a Path, Array),
    /// Each array has its name in the file, and the path of its field.
    Struct(&'a Path, Vec<(String, String, Array)>),
}

pub struct Array {
    header: Header,
    /// What each launch starts from. `None` is all zeros.
    initial: Option<Vec<u8>>,
    buffer: Buffer<u8>,
}

impl<'a> Operand<'a> {
    pub fn new(argument: &'a Argument, device: &Device) -> Result<Self> {
        let upload = |header, data: Vec<u8>| {
            Ok::<_, Failure>(Array { header, buffer: device.upload(&data)?, initial: Some(data) })
        };
        Ok(match argument {
            Argument::Number(text) => Self::Number(text),
            Argument::In(path) | Argument::InOut(path) if npz::is_named_so(path) => {
                let field = |(name, header, data): (String, _, _)| {
                    Ok((name.clone(), name.replace('/', "."), upload(header, data)?))
                };
                Self::Struct(path, npz::read(path)?.into_iter().map(field).collect::<Result<_>>()?)
            }
            Argument::In(path) | Argument::InOut(path) => {
                let (header, data) = npy::read(path)?;
                Self::Array(path, upload(header, data)?)
            }
            Argument::Out(path, header) => {
                Self::Array(path, Array { header: header.clone(), buffer: device.zeroed(header.bytes)?, initial: None })
            }
        })
    }

    /// None, unless it is a struct.
    pub fn fields(&self) -> Struct<'_> {
        let Self::Struct(_, arrays) = self else { return Struct::new() };
        arrays.iter().fold(Struct::new(), |fields, (_, path, Array { header, buffer, .. })| {
            fields.with(
                path,
                if header.is_one_number() { Arg::number_in } else { Arg::buffer_of }(header.element(), buffer),
            )
        })
    }

    /// `fields` are its own.
    pub fn arg<'b>(&'b self, fields: &'b Struct<'b>) -> Arg<'b> {
        match self {
            Self::Number(text) => Arg::number(text),
            Self::Array(_, Array { header, buffer, .. }) => Arg::buffer_of(header.element(), buffer),
            Self::Struct(..) => fields.into(),
        }
    }

    /// Its file, for messages.
    pub fn source(&self) -> Option<String> {
        match self {
            Self::Number(_) => None,
            Self::Array(path, array) => Some(format!("{} ({})", path.display(), array.header)),
            Self::Struct(path, _) => Some(path.display().to_string()),
        }
    }

    pub fn reset(&mut self) -> kernlift::Result<()> {
        match self {
            Self::Number(_) => Ok(()),
            Self::Array(_, array) => array.reset(),
            Self::Struct(_, arrays) => arrays.iter_mut().try_for_each(|(.., array)| array.reset()),
        }
    }

    /// What the file at `path` is to hold now.
    pub fn file(&self, path: &Path) -> Result<Vec<u8>> {
        match self {
            Self::Number(_) => Ok(Vec::new()),
            Self::Array(_, array) => array.file(path),
            Self::Struct(_, arrays) => {
                let files = arrays.iter().map(|(name, _, array)| Ok((name.as_str(), array.file(path)?)));
                npz::encode(&files.collect::<Result<Vec<_>>>()?).map_err(|error| Failure::of_file("write", path, error))
            }
        }
    }
}

impl Array {
    fn reset(&mut self) -> kernlift::Result<()> {
        match &self.initial {
            Some(data) => self.buffer.write(data),
            None => self.buffer.fill_zero(),
        }
    }

    fn file(&self, path: &Path) -> Result<Vec<u8>> {
        let mut file = self.header.empty_file().map_err(|error| Failure::of_file("write", path, error))?;
        let data = file.len() - self.header.bytes;
        self.buffer.read(&mut file[data..])?;
        Ok(file)
    }
}
