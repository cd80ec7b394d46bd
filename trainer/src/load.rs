//! Opens a model.

use std::{fs::File, io::Read, path::Path};

use polyaspect_model::{Model, storage::stated_length};

use crate::{
    backend::Backend,
    error::{Error, InFile, Result},
};

#[cfg(feature = "built-in-model")]
static BUILT_IN_MODEL: Option<&[u8]> = Some(include_bytes!("../../static/model.safetensors"));
#[cfg(not(feature = "built-in-model"))]
static BUILT_IN_MODEL: Option<&[u8]> = None;

/// Opens a model file, or the built-in model if there is no path.
pub fn load_model(path: Option<&Path>, backend: Backend) -> Result<Model> {
    match path {
        Some(path) => Model::from_bytes(read_model(path)?, &backend.device()?).in_file(path),
        None => Ok(Model::from_bytes(BUILT_IN_MODEL.ok_or(Error::NoBuiltInModel)?, &backend.device()?)?),
    }
}

/// Reads a model's file only if it is as long as its header says, so that no other file fills the memory.
fn read_model(path: &Path) -> Result<Vec<u8>> {
    let mut file = File::open(path).in_file(path)?;
    let metadata = file.metadata().in_file(path)?;
    let mut bytes = Vec::new();
    let length = stated_length(&mut file, &mut bytes).in_file(path)?;
    if metadata.is_file() && metadata.len() != length {
        let reason = format!("it has {} bytes, and its header says {length}", metadata.len());
        return Err(polyaspect_model::Error::Damaged(reason)).in_file(path);
    }
    bytes.reserve_exact(metadata.len() as usize);
    file.take(length).read_to_end(&mut bytes).in_file(path)?;
    Ok(bytes)
}
