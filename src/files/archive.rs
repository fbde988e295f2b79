//! Named arrays in `.npz`, `.npy` and `.safetensors` files.

use std::cell::Cell;
use std::fmt::Display;
use std::io::{Cursor, Read};

use npyz::{DType, Endianness, NpyFile, NpyHeader, Order, TypeChar};
use safetensors::{Dtype, SafeTensors};
use zip::ZipArchive;

use super::format::Format;
use super::stamp::{check_stamp, version};
use super::tensor::{self, Element, Tensor};
use super::{Array, Width, disk};
use crate::error::{Error, Result};
use crate::number::Real;

/// The longest `.npy` header that NumPy itself reads.
const HEADER_BYTES: usize = 10_000;

/// Arrays are unpacked only when they are asked for.
pub(super) struct Archive<'a> {
    store: Store<'a>,
    /// In order.
    names: Vec<String>,
    /// The bytes of the arrays that were unpacked so far.
    unpacked: Cell<u64>,
}

enum Store<'a> {
    Npz(ZipArchive<Cursor<&'a [u8]>>),
    Npy(&'a [u8]),
    Safetensors(SafeTensors<'a>),
}

impl<'a> Archive<'a> {
    /// The one array of an `.npy` file gets the name `lone`.
    pub fn new(bytes: &'a [u8], format: Format, lone: &str) -> Result<Self> {
        let (mut names, store): (Vec<String>, _) = match format {
            Format::Npz => {
                let zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
                let names =
                    zip.file_names().flatten().filter_map(|name| Some(name.strip_suffix(".npy")?.into()));
                (names.collect(), Store::Npz(zip))
            }
            Format::Safetensors => {
                let tensors = SafeTensors::deserialize(bytes).map_err(damaged)?;
                (tensors.names().into_iter().map(Into::into).collect(), Store::Safetensors(tensors))
            }
            _ => (vec![lone.into()], Store::Npy(bytes)),
        };
        names.sort();
        Ok(Self { store, names, unpacked: Cell::new(0) })
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    fn has(&self, name: &str) -> bool {
        self.names.binary_search_by(|known| known.as_str().cmp(name)).is_ok()
    }

    /// Checks the stamp of a file that we wrote. Others may use its names for what they like.
    pub fn check_stamp(&self, kind: &str) -> Result<()> {
        let Some(format) = self.text("format").ok().flatten().filter(|format| format.starts_with("ictd-"))
        else {
            return Ok(());
        };
        check_stamp(kind, Some(&format), version(self.array("version", Width::Any)?)?)
    }

    pub fn array<T: Real>(&self, name: &str, width: Width) -> Result<Option<Array<T>>> {
        let array = |tensor: Tensor<'_>| tensor.array(&[]).map_err(|error| error.at(name));
        self.tensor(name, width)?.map(array).transpose()
    }

    pub fn tensor(&self, name: &str, width: Width) -> Result<Option<Tensor<'a>>> {
        let tensor = || match &self.store {
            Store::Safetensors(tensors) => safetensor(tensors, name, width),
            _ => self.npy(name, |header, data| npy_tensor(&header, data, width)),
        };
        self.has(name).then(tensor).transpose().map_err(|error| error.at(name))
    }

    /// The array `name`, if it is one string.
    pub fn text(&self, name: &str) -> Result<Option<String>> {
        if !self.has(name) || matches!(self.store, Store::Safetensors(_)) {
            return Ok(None);
        }
        let text = self.npy(name, |header, data| {
            let is_short =
                header.len() == 1 && header.dtype().num_bytes().is_some_and(|bytes| bytes <= HEADER_BYTES);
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
                let member = zip.by_name(&format!("{name}.npy")).map_err(damaged)?;
                self.unpacked.set(self.unpacked.get().saturating_add(member.size()));
                disk::check_size(self.unpacked.get(), "decompressed bytes")?;
                Box::new(member)
            }
            Store::Npy(bytes) => Box::new(*bytes),
            Store::Safetensors(_) => unreachable!("safetensors have no .npy headers"),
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
}

fn npy_tensor<'a>(header: &NpyHeader, data: &mut dyn Read, width: Width) -> Result<Tensor<'a>> {
    let DType::Plain(kind) = header.dtype() else { return Err(unreadable("records")) };
    let element = match (kind.type_char(), kind.size_field()) {
        (TypeChar::Float, 2 | 4 | 8) => Element::Float,
        // NumPy has no bfloat16 of its own, and stores that of JAX as two raw bytes.
        (TypeChar::RawData, 2) => Element::Bfloat,
        (TypeChar::Int, 1..=8) => Element::Signed,
        (TypeChar::Uint | TypeChar::Bool, 1..=8) => Element::Unsigned,
        (TypeChar::Object, _) => return Err(unreadable("pickled Python objects")),
        _ => return Err(unreadable(format_args!("the dtype {kind}"))),
    };
    let shape: Vec<usize> =
        header.shape().iter().map(|&length| length.try_into().unwrap_or(usize::MAX)).collect();
    shape.last().map_or(Ok(()), |&length| width.check(length))?;
    let size = kind.size_field() as usize;
    let expected = tensor::count(&shape).saturating_mul(size);
    disk::check_size(expected as u64, "decompressed bytes")?;
    // Asking for one byte more reaches the end, where the checksum is compared.
    let mut bytes = Vec::new();
    data.take(expected as u64 + 1).read_to_end(&mut bytes).map_err(damaged)?;
    if bytes.len() != expected {
        return Err(damaged("its data do not fit its shape"));
    }
    let (big_endian, fortran) = (kind.endianness() == Endianness::Big, header.order() == Order::Fortran);
    Ok(Tensor { element, size, big_endian, shape, fortran, bytes: bytes.into() })
}

fn safetensor<'a>(tensors: &SafeTensors<'a>, name: &str, width: Width) -> Result<Tensor<'a>> {
    let view = tensors.tensor(name).map_err(damaged)?;
    let element = match view.dtype() {
        Dtype::F16 | Dtype::F32 | Dtype::F64 => Element::Float,
        Dtype::BF16 => Element::Bfloat,
        Dtype::I8 | Dtype::I16 | Dtype::I32 | Dtype::I64 => Element::Signed,
        Dtype::BOOL | Dtype::U8 | Dtype::U16 | Dtype::U32 | Dtype::U64 => Element::Unsigned,
        other => return Err(unreadable(format_args!("the dtype {other}"))),
    };
    view.shape().last().map_or(Ok(()), |&length| width.check(length))?;
    let (size, shape) = (view.dtype().bitsize() / 8, view.shape().to_vec());
    Ok(Tensor { element, size, big_endian: false, shape, fortran: false, bytes: view.data().into() })
}

fn damaged(cause: impl Display) -> Error {
    Error::input(format!(
        "the file is truncated, damaged, or not what its extension says ({cause}); save it again"
    ))
}

fn unreadable(what: impl Display) -> Error {
    Error::input(format!("it holds {what}; save it as a dense array of floats or integers"))
}
