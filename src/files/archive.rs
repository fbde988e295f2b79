//! Named arrays in `.npz`, `.npy` and `.safetensors` files, or in memory.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{Cursor, Read};

use npyz::{DType, NpyFile, NpyHeader, Order, TypeChar};
use safetensors::{Dtype, SafeTensors};
use zip::ZipArchive;

use super::array::{Array, Width};
use super::disk;
use super::format::Format;
use super::memory::{Arrays, Item};
use super::stamp::{check_stamp, version};
use super::tensor::{self, Data, Element, Machine, Tensor, unreadable};
use crate::error::{Error, Result};
use crate::number::Real;

/// The longest `.npy` header that NumPy itself reads.
const HEADER_BYTES: usize = 10_000;

/// The longest string that is read, at four bytes a character. A model's description is one.
const TEXT_BYTES: usize = 1 << 20;

/// Arrays are unpacked only when they are asked for.
pub(super) struct Archive<'a> {
    store: Store<'a>,
    /// In order.
    names: Vec<String>,
    /// That of a safetensors file.
    metadata: BTreeMap<String, String>,
    /// For each array that is tied to another and stored only once, the name of that other.
    aliases: BTreeMap<String, String>,
    /// The bytes of the arrays that were unpacked so far.
    unpacked: Cell<u64>,
}

/// What a name stands for, as far as can be told without unpacking it.
pub(super) enum Kind {
    Numbers {
        shape: Vec<usize>,
        is_whole: bool,
    },
    Text,
    /// It is missing, or cannot be read.
    Other,
}

enum Store<'a> {
    Npz(ZipArchive<Cursor<&'a [u8]>>),
    Npy(&'a [u8]),
    Safetensors(SafeTensors<'a>),
    Memory(&'a Arrays),
}

impl<'a> Archive<'a> {
    /// The one array of an `.npy` file gets the name `lone`.
    pub fn new(bytes: &'a [u8], format: Format, lone: &str) -> Result<Self> {
        let mut metadata = BTreeMap::<String, String>::new();
        let (names, store): (Vec<String>, _) = match format {
            Format::Npz => {
                let zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
                let names =
                    zip.file_names().flatten().filter_map(|name| Some(name.strip_suffix(".npy")?.into()));
                (names.collect(), Store::Npz(zip))
            }
            Format::Safetensors => {
                let tensors = SafeTensors::deserialize(bytes).map_err(damaged)?;
                let (_, header) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
                metadata.extend(header.metadata().clone().into_iter().flatten());
                (tensors.names().into_iter().map(Into::into).collect(), Store::Safetensors(tensors))
            }
            _ => (vec![lone.into()], Store::Npy(bytes)),
        };
        Ok(Self::of(store, names, metadata))
    }

    pub fn in_memory(arrays: &'a Arrays) -> Self {
        Self::of(Store::Memory(arrays), arrays.items.keys().cloned().collect(), BTreeMap::new())
    }

    /// A text that is the name of an array ties its own name to that array. This is how the metadata of
    /// safetensors' `save_model` records tied tensors.
    fn of(store: Store<'a>, mut names: Vec<String>, metadata: BTreeMap<String, String>) -> Self {
        names.sort();
        let mut archive = Self { store, names, metadata, aliases: BTreeMap::new(), unpacked: Cell::new(0) };
        let alias = |name: &String| {
            let target = archive.text(name).ok()??;
            matches!(archive.kind(&target), Kind::Numbers { .. }).then(|| (name.clone(), target))
        };
        archive.aliases = archive.names.iter().chain(archive.metadata.keys()).filter_map(alias).collect();
        archive.names.extend(archive.aliases.keys().cloned());
        archive.names.sort();
        archive.names.dedup();
        archive
    }

    /// Starts the count of unpacked bytes afresh, once the arrays so far have been dropped.
    pub fn rewind(&self) {
        self.unpacked.set(0);
    }

    /// The name under which the array `name` is stored.
    pub fn stored_as<'b>(&'b self, name: &'b str) -> &'b str {
        self.aliases.get(name).map_or(name, String::as_str)
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.binary_search_by(|known| known.as_str().cmp(name)).is_ok()
    }

    /// The format, if we wrote the file. Others may use the stamp's names for what they like.
    pub fn own_format(&self) -> Option<String> {
        self.text("format").ok().flatten().filter(|format| format.starts_with("ictd-"))
    }

    pub fn check_stamp(&self, kind: &str) -> Result<()> {
        let Some(format) = self.own_format() else { return Ok(()) };
        check_stamp(kind, Some(&format), version(self.array("version", Width::Any)?)?)
    }

    pub fn kind(&self, name: &str) -> Kind {
        let name = self.stored_as(name);
        let numbers = |shape: &[usize], is_whole| Kind::Numbers { shape: shape.into(), is_whole };
        match &self.store {
            _ if !self.has(name) => Kind::Other,
            Store::Safetensors(tensors) => safetensor(tensors, name, Width::Any)
                .map_or(Kind::Other, |tensor| numbers(&tensor.shape, tensor.is_whole())),
            Store::Memory(arrays) => match &arrays.items[name] {
                Item::Numbers(tensor) => numbers(&tensor.shape, tensor.is_whole()),
                Item::Text(_) => Kind::Text,
                Item::Unreadable(_) => Kind::Other,
            },
            Store::Npz(_) | Store::Npy(_) => {
                let kind = |header: NpyHeader, _: &mut dyn Read| {
                    let DType::Plain(dtype) = header.dtype() else { return Ok(Kind::Other) };
                    Ok(match dtype.type_char() {
                        TypeChar::UnicodeStr | TypeChar::ByteStr => Kind::Text,
                        letter => numbers(
                            &shape_of(&header),
                            matches!(letter, TypeChar::Int | TypeChar::Uint | TypeChar::Bool),
                        ),
                    })
                };
                self.npy(name, kind).unwrap_or(Kind::Other)
            }
        }
    }

    pub fn array<T: Real>(&self, name: &str, width: Width) -> Result<Option<Array<T>>> {
        let Some(tensor) = self.tensor(name, width)? else { return Ok(None) };
        let mut array = tensor.array(&[], width).map_err(|error| error.at(name))?;
        if let Store::Memory(arrays) = self.store {
            array.names = arrays.state_names.get(name).cloned().unwrap_or_default().into();
        }
        Ok(Some(array))
    }

    pub fn tensor(&self, name: &str, width: Width) -> Result<Option<Cow<'a, Tensor<'a>>>> {
        let stored = self.stored_as(name);
        let tensor = || match &self.store {
            Store::Safetensors(tensors) => safetensor(tensors, stored, width).map(Cow::Owned),
            Store::Memory(arrays) => match &arrays.items[stored] {
                Item::Numbers(tensor) => {
                    width.check_shape(&tensor.shape).map(|()| Cow::Borrowed(tensor as &Tensor<'a>))
                }
                Item::Text(text) => {
                    Tensor::written(Vec::new(), false, [Ok(text.clone())].into_iter()).map(Cow::Owned)
                }
                Item::Unreadable(error) => Err(error.clone()),
            },
            _ => self.npy(stored, |header, data| self.npy_tensor(header, data, width)).map(Cow::Owned),
        };
        self.has(name).then(tensor).transpose().map_err(|error| error.at(name))
    }

    /// The array `name` if it is one string, or that entry of the metadata.
    pub fn text(&self, name: &str) -> Result<Option<String>> {
        match self.store {
            _ if self.aliases.contains_key(name) => return Ok(None),
            Store::Safetensors(_) if !self.has(name) => return Ok(self.metadata.get(name).cloned()),
            Store::Safetensors(_) => return Ok(None),
            _ if !self.has(name) => return Ok(None),
            Store::Memory(arrays) => {
                return Ok(if let Item::Text(text) = &arrays.items[name] {
                    Some(text.clone())
                } else {
                    None
                });
            }
            Store::Npz(_) | Store::Npy(_) => {}
        }
        let text = self.npy(name, |header, data| {
            let is_short =
                header.len() == 1 && header.dtype().num_bytes().is_some_and(|bytes| bytes <= TEXT_BYTES);
            let strings = NpyFile::with_header(header, data).data::<String>().ok().filter(|_| is_short);
            strings.and_then(|mut strings| strings.next()).transpose().map_err(damaged)
        });
        text.map_err(|error| error.at(name))
    }

    /// Gives `read` the header of an array and the bytes after it.
    fn npy<V>(&self, name: &str, read: impl FnOnce(NpyHeader, &mut dyn Read) -> Result<V>) -> Result<V> {
        let mut zip;
        let mut data: Box<dyn Read> = match &self.store {
            Store::Npz(shared) => {
                zip = shared.clone();
                Box::new(zip.by_name(&format!("{name}.npy")).map_err(damaged)?)
            }
            Store::Npy(bytes) => Box::new(*bytes),
            Store::Safetensors(_) | Store::Memory(_) => unreachable!("only NumPy's files have its headers"),
        };
        // The library allocates whatever length the header claims: 2 bytes of it in version 1, else 4.
        let mut start = [0; 12];
        data.read_exact(&mut start).map_err(damaged)?;
        let length = start[8..if start[6] == 1 { 10 } else { 12 }].iter().rev();
        if length.fold(0, |length, byte| length << 8 | usize::from(*byte)) > HEADER_BYTES {
            return Err(damaged("no NumPy header"));
        }
        let header = NpyHeader::from_reader(start.chain(&mut data)).map_err(damaged)?;
        read(header, &mut data)
    }

    fn npy_tensor(&self, header: NpyHeader, data: &mut dyn Read, width: Width) -> Result<Tensor<'a>> {
        let DType::Plain(kind) = header.dtype() else { return Err(unreadable("records")) };
        let (shape, fortran) = (shape_of(&header), header.order() == Order::Fortran);
        let is_text = matches!(kind.type_char(), TypeChar::UnicodeStr | TypeChar::ByteStr);
        let machine = (!is_text).then(|| Machine::of(&kind)).transpose()?;
        width.check_shape(&shape)?;
        let expected = tensor::count(&shape).saturating_mul(kind.num_bytes().unwrap_or(usize::MAX));
        self.unpacked.set(self.unpacked.get().saturating_add(expected as u64));
        disk::check_size(self.unpacked.get(), "decompressed bytes")?;
        // Asking for one byte more reaches the end, where the checksum is compared.
        let mut bytes = Vec::with_capacity(expected + 1);
        data.take(expected as u64 + 1).read_to_end(&mut bytes).map_err(damaged)?;
        if bytes.len() != expected {
            return Err(damaged("its data do not fit its shape"));
        }
        match machine {
            Some(machine) => Ok(Tensor { shape, fortran, data: Data::Machine(machine, bytes.into()) }),
            None => {
                let texts = NpyFile::with_header(header, &bytes[..]).data::<String>().map_err(damaged)?;
                Tensor::written(shape, fortran, texts.map(|text| text.map_err(damaged)))
            }
        }
    }
}

fn shape_of(header: &NpyHeader) -> Vec<usize> {
    header.shape().iter().map(|&length| length.try_into().unwrap_or(usize::MAX)).collect()
}

fn safetensor<'a>(tensors: &SafeTensors<'a>, name: &str, width: Width) -> Result<Tensor<'a>> {
    let view = tensors.tensor(name).map_err(damaged)?;
    let element = match view.dtype() {
        Dtype::F16 | Dtype::F32 | Dtype::F64 => Element::Float,
        Dtype::BF16 => Element::Bfloat,
        Dtype::I8 | Dtype::I16 | Dtype::I32 | Dtype::I64 => Element::Signed,
        Dtype::BOOL => Element::Boolean,
        Dtype::U8 | Dtype::U16 | Dtype::U32 | Dtype::U64 => Element::Unsigned,
        other => return Err(unreadable(format_args!("the dtype {other}"))),
    };
    width.check_shape(view.shape())?;
    let machine = Machine { element, size: view.dtype().bitsize() / 8, big_endian: false };
    Ok(Tensor {
        shape: view.shape().into(),
        fortran: false,
        data: Data::Machine(machine, view.data().into()),
    })
}

fn damaged(cause: impl Display) -> Error {
    Error::input(format!(
        "the file is truncated, damaged, or not what its extension says ({cause}); save it again"
    ))
}
