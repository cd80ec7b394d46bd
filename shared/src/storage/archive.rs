//! A safetensors file that says what it is, in which version, and whether it is whole. Models and
//! checkpoints are both archives.

use std::{collections::BTreeMap, io::Read};

use bytemuck::{cast_slice, pod_collect_to_vec};
use safetensors::{
    Dtype, SafeTensors,
    tensor::{Metadata, TensorView},
};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    array::{Array, Values},
    few_bits::{FEW_BITS, FewBits, GROUP},
};
use crate::error::{Error, Result};

/// The suffix of the tensor that holds the row scales of a quantised matrix.
const SCALES: &str = ".scale";
/// The suffix of the tensor that holds the mean row of a matrix with few bits.
const MEAN_ROW: &str = ".mean_row";
/// A safetensors file starts with the length of its header, in this many bytes.
const LENGTH_BYTES: usize = 8;
/// The safetensors format allows no longer header.
const MAX_HEADER_BYTES: u64 = 100_000_000;

/// A kind of archive.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// The value of `format` in the metadata.
    pub name: &'static str,
    /// The version that this release writes, and the newest that it reads.
    pub version: u32,
}

/// Named arrays and named texts.
#[derive(Debug, Default)]
pub struct Archive {
    /// The safetensors metadata.
    pub metadata: BTreeMap<String, String>,
    /// The tensors.
    pub arrays: BTreeMap<String, Array>,
}

impl Archive {
    /// Stores a value as JSON in the metadata.
    pub fn set_json(&mut self, key: &str, value: &impl Serialize) {
        self.metadata.insert(key.into(), serde_json::to_string(value).expect("plain data has a JSON form"));
    }

    /// Takes a text out of the metadata.
    pub fn take_text(&mut self, key: &str) -> Result<String> {
        self.metadata.remove(key).ok_or_else(|| damaged(format!("its metadata has no `{key}`")))
    }

    /// Takes a JSON value out of the metadata.
    pub fn take_json<T: DeserializeOwned>(&mut self, key: &str) -> Result<T> {
        serde_json::from_str(&self.take_text(key)?).map_err(|error| damaged(format!("`{key}`: {error}")))
    }

    /// Takes an array out.
    pub fn take_array(&mut self, name: &str) -> Result<Array> {
        self.arrays.remove(name).ok_or_else(|| Error::MissingWeight(name.into()))
    }

    /// The file's bytes. The same archive always gives the same bytes.
    pub fn into_bytes(mut self, format: Format) -> Vec<u8> {
        let mut views = BTreeMap::new();
        for (name, array) in &self.arrays {
            let mut add = |name, dtype, shape: &[usize], bytes| {
                views.insert(
                    name,
                    TensorView::new(dtype, shape.to_vec(), bytes).expect("an array fits its shape"),
                );
            };
            match &array.values {
                Values::Float(values) => add(name.clone(), Dtype::F32, &array.shape, cast_slice(values)),
                Values::Int8 { integers, scales } => {
                    add(name.clone(), Dtype::I8, &array.shape, cast_slice(integers));
                    add(format!("{name}{SCALES}"), Dtype::F32, &array.shape[..1], cast_slice(scales));
                }
                Values::FewBits(FewBits { bits, levels, scales, mean_row }) => {
                    add(
                        name.clone(),
                        Dtype::U8,
                        &[scales.len(), mean_row.len().div_ceil(GROUP), *bits],
                        levels,
                    );
                    add(format!("{name}{SCALES}"), Dtype::F32, &[scales.len()], cast_slice(scales));
                    add(format!("{name}{MEAN_ROW}"), Dtype::F32, &[mean_row.len()], cast_slice(mean_row));
                }
            }
        }
        self.metadata.insert("format".into(), format.name.into());
        self.metadata.insert("format_version".into(), format.version.to_string());
        let checksum = checksum(&self.metadata, &views);
        let metadata = self.metadata.into_iter().chain([("checksum".into(), checksum)]).collect();
        let mut bytes = safetensors::serialize(views, Some(metadata)).expect("the header is small");
        sort_header(&mut bytes);
        bytes
    }

    /// Reads a file, which must be whole, of this format, and not of a newer version.
    pub fn from_bytes(bytes: &[u8], format: Format) -> Result<Self> {
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
        let mut metadata: BTreeMap<_, _> = header.metadata().clone().into_iter().flatten().collect();
        if metadata.get("format").is_none_or(|name| name != format.name) {
            return Err(Error::WrongKind { expected: format.name });
        }
        let version = metadata.get("format_version").and_then(|version| version.parse().ok());
        let found = version.ok_or_else(|| damaged("it has no format version"))?;
        if found > format.version {
            return Err(Error::NewerFormat { found, newest: format.version });
        }

        let views: BTreeMap<_, _> =
            SafeTensors::deserialize(bytes).map_err(damaged)?.tensors().into_iter().collect();
        if metadata.remove("checksum") != Some(checksum(&metadata, &views)) {
            return Err(damaged("its checksum does not match its contents"));
        }
        let arrays = (views.iter().filter(|(name, _)| !name.ends_with(SCALES) && !name.ends_with(MEAN_ROW)))
            .map(|(name, view)| Ok((name.clone(), read_array(name, view, &views)?)))
            .collect::<Result<_>>()?;
        Ok(Self { metadata, arrays })
    }
}

/// The length of a whole archive, according to its header. The bytes that are read go into `head`.
pub fn stated_length(file: impl Read, head: &mut Vec<u8>) -> Result<u64> {
    let header = read_header(file, head)?;
    Ok((header.data_len() as u64).saturating_add(head.len() as u64))
}

/// The metadata of an archive, without reading its arrays.
pub fn read_metadata(file: impl Read) -> Result<BTreeMap<String, String>> {
    Ok(read_header(file, &mut Vec::new())?.metadata().clone().into_iter().flatten().collect())
}

fn read_header(mut file: impl Read, head: &mut Vec<u8>) -> Result<Metadata> {
    file.by_ref().take(LENGTH_BYTES as u64).read_to_end(head).map_err(damaged)?;
    let length = (head.first_chunk().map(|bytes| u64::from_le_bytes(*bytes)))
        .filter(|&length| length <= MAX_HEADER_BYTES)
        .ok_or_else(|| damaged("it does not start with the length of a header"))?;
    file.take(length).read_to_end(head).map_err(damaged)?;
    serde_json::from_slice(&head[LENGTH_BYTES..])
        .map_err(|_| damaged("its header is cut off or is not valid"))
}

fn read_array(name: &str, view: &TensorView, views: &BTreeMap<String, TensorView>) -> Result<Array> {
    let vector = |suffix| match views.get(&format!("{name}{suffix}")) {
        Some(vector) => Ok(Array::from_floats(vector)?.into_floats()),
        None => Err(Error::MissingWeight(format!("{name}{suffix}"))),
    };
    let misfit = || damaged(format!("the parts of `{name}` do not fit each other"));
    match view.dtype() {
        Dtype::I8 => {
            let scales = vector(SCALES)?;
            if !matches!(view.shape(), &[rows, _] if rows == scales.len()) {
                return Err(misfit());
            }
            let values = Values::Int8 { integers: pod_collect_to_vec(view.data()), scales };
            Ok(Array { shape: view.shape().to_vec(), values })
        }
        Dtype::U8 => {
            let scales = vector(SCALES)?;
            let mean_row = vector(MEAN_ROW)?;
            let fits = |&bits: &usize| view.shape() == [scales.len(), mean_row.len().div_ceil(GROUP), bits];
            let bits = FEW_BITS.into_iter().find(fits).ok_or_else(misfit)?;
            let shape = vec![scales.len(), mean_row.len()];
            Ok(Array {
                shape,
                values: Values::FewBits(FewBits { bits, levels: view.data().into(), scales, mean_row }),
            })
        }
        _ => Array::from_floats(view),
    }
}

fn checksum(metadata: &BTreeMap<String, String>, views: &BTreeMap<String, TensorView>) -> String {
    let mut hasher = crc32fast::Hasher::new();
    for (key, value) in metadata {
        hasher.update(key.as_bytes());
        hasher.update(value.as_bytes());
    }
    for (name, view) in views {
        hasher.update(name.as_bytes());
        hasher.update(view.data());
    }
    format!("{:08x}", hasher.finalize())
}

/// The safetensors crate writes metadata in the order of a hash map, which differs from run to run.
fn sort_header(bytes: &mut [u8]) {
    let (length, rest) = bytes.split_first_chunk_mut::<LENGTH_BYTES>().expect("a header was just written");
    let header = &mut rest[..u64::from_le_bytes(*length) as usize];
    let mut json: serde_json::Value = serde_json::from_slice(header).expect("the header is JSON");
    json.sort_all_objects();
    serde_json::to_writer(header, &json).expect("the same JSON takes the same room");
}

fn damaged(reason: impl ToString) -> Error {
    Error::Damaged(reason.to_string())
}
