//! Samplers, which say how a kernel reads an image.

use crate::Error;
use crate::file::{LaunchSpec, Setting};

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sampler {
    /// Whether coordinates run from 0 to 1.
    pub normalized: bool,
    pub addressing: Addressing,
    pub filter: Filtering,
}

impl Sampler {
    /// As clang's header for OpenCL C numbers them.
    pub fn flags(self) -> u32 {
        let addressing = match self.addressing {
            Addressing::None => 0,
            Addressing::ClampToEdge => 2,
            Addressing::Clamp => 4,
            Addressing::Repeat => 6,
            Addressing::MirroredRepeat => 8,
        };
        u32::from(self.normalized)
            | addressing
            | if self.filter == Filtering::Linear { 0x20 } else { 0x10 }
    }
}

/// What a read outside the image gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[derive(strum::Display, strum::EnumString, strum::VariantArray, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Addressing {
    #[default]
    ClampToEdge,
    Clamp,
    Repeat,
    MirroredRepeat,
    None,
}

/// What a read between pixels gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[derive(strum::Display, strum::EnumString, strum::VariantArray, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Filtering {
    #[default]
    Nearest,
    Linear,
}

pub fn read(spec: &LaunchSpec, setting: &Setting) -> Result<Sampler, Error> {
    let keys = setting.table_with_keys(&["normalized", "addressing", "filter"])?;
    Ok(Sampler {
        normalized: keys.get("normalized").map_or(Ok(0), |setting| spec.count(setting, 0))? != 0,
        addressing: keys.get("addressing").map(Setting::choice).transpose()?.unwrap_or_default(),
        filter: keys.get("filter").map(Setting::choice).transpose()?.unwrap_or_default(),
    })
}
