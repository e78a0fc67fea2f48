//! A launch's arguments on the device. Every run starts from the same contents.

use std::collections::HashMap;

use lanescope_instrument::abi::PADDING;
use lanescope_launch::inputs::{Input, merge_overlaps};
use lanescope_trace::{Object, ObjectId};
use opencl3::kernel::Kernel;
use opencl3::memory::{Buffer, Sampler};

use super::constants::ClConstant;
use super::device::{Device, set_buffer, set_bytes, set_handle, set_local};
use super::image::DeviceImage;
use super::status::DriverResult;
use crate::Error;

/// The CRC-32 of a buffer or an image.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Checksum {
    pub object: ObjectId,
    crc: u32,
}

/// The largest output that a trace keeps whole. Of a larger one it keeps the checksum.
const MAX_KEPT_BYTES: usize = 16 << 20;

enum Argument {
    Memory(Memory),
    Local(ObjectId, usize),
    Sampler(Sampler),
    Value(Vec<u8>),
}

struct Memory {
    object: ObjectId,
    storage: Storage,
    initial: Vec<u8>,
    initial_crc: u32,
    /// Whether any run so far has changed it.
    written: bool,
}

enum Storage {
    Null,
    Buffer(Buffer<u8>),
    Image(DeviceImage),
}

pub struct DeviceArguments<'a> {
    device: &'a Device,
    all: Vec<Argument>,
}

impl<'a> DeviceArguments<'a> {
    /// The buffers in `unpadded` get no padding.
    pub fn new(
        device: &'a Device,
        mut inputs: Vec<Input>,
        unpadded: &[ObjectId],
    ) -> Result<Self, Error> {
        let memory = |object, storage, initial: Vec<u8>| {
            let mut memory = Memory {
                object,
                storage,
                initial_crc: crc32fast::hash(&initial),
                initial,
                written: false,
            };
            memory.restore(device).map(|()| Argument::Memory(memory))
        };
        let allocate = |bytes: usize| {
            device.allocate((bytes + PADDING).min(device.limits.buffer_bytes as usize).max(bytes))
        };
        let shared = merge_overlaps(&mut inputs)
            .into_iter()
            .map(|(name, bytes)| Ok((name, allocate(bytes)?)));
        let shared = shared.collect::<Result<HashMap<_, _>, Error>>()?;
        let upload = |input| match input {
            Input::Buffer { object, contents, .. } if contents.is_empty() => {
                memory(object, Storage::Null, contents)
            }
            Input::Buffer { object, contents, placement } => {
                let bytes = contents.len();
                let buffer = match placement {
                    Some(at) => device.sub_buffer(&shared[&at.memory], at.offset, bytes)?,
                    None if unpadded.contains(&object) => device.allocate(bytes)?,
                    None => allocate(bytes)?,
                };
                memory(object, Storage::Buffer(buffer), contents)
            }
            Input::Image { object, layout, contents } => {
                memory(object, Storage::Image(DeviceImage::new(device, layout)?), contents)
            }
            Input::Local { object, bytes } => Ok(Argument::Local(object, bytes)),
            Input::Sampler(sampler) => {
                let addressing = sampler.addressing.to_cl();
                let filter = sampler.filter.to_cl();
                #[allow(deprecated, reason = "its successor is missing from OpenCL 1.2 drivers")]
                Sampler::create(&device.context, sampler.normalized.into(), addressing, filter)
                    .while_trying_to("make a sampler")
                    .map(Argument::Sampler)
            }
            Input::Value(bytes) => Ok(Argument::Value(bytes)),
        };
        Ok(Self { device, all: inputs.into_iter().map(upload).collect::<Result<_, _>>()? })
    }

    /// Sets the arguments that the user's kernel declares, and returns their number.
    pub fn set_on(&self, kernel: &Kernel, local_padding: usize) -> Result<usize, Error> {
        for (index, argument) in self.all.iter().enumerate() {
            match argument {
                Argument::Memory(Memory { storage: Storage::Null, .. }) => {
                    set_buffer(kernel, index, None)
                }
                Argument::Memory(Memory { storage: Storage::Buffer(buffer), .. }) => {
                    set_buffer(kernel, index, Some(buffer))
                }
                Argument::Memory(Memory { storage: Storage::Image(image), .. }) => {
                    set_handle(kernel, index, image.handle())
                }
                Argument::Local(_, bytes) => set_local(kernel, index, bytes + local_padding),
                Argument::Sampler(sampler) => set_handle(kernel, index, sampler.get()),
                Argument::Value(bytes) => set_bytes(kernel, index, bytes),
            }?;
        }
        Ok(self.all.len())
    }

    /// Fills in the size of each object that is an argument, and the format of each image.
    pub fn describe(&self, objects: &mut [Object]) {
        for argument in &self.all {
            match argument {
                Argument::Local(id, bytes) => objects[usize::from(id.0)].bytes = *bytes as u64,
                Argument::Memory(memory) => {
                    let object = &mut objects[usize::from(memory.object.0)];
                    object.bytes = memory.initial.len() as u64;
                    if let Storage::Image(DeviceImage { layout, .. }) = &memory.storage {
                        object.element_bytes = layout.pixel_bytes() as u32;
                        object.scalar = Some(layout.channel_type.scalar());
                        object.shape =
                            layout.extents.iter().rev().map(|&extent| extent as u64).collect();
                    }
                }
                _ => {}
            }
        }
    }

    fn memories(&mut self) -> impl Iterator<Item = &mut Memory> {
        self.all.iter_mut().filter_map(|argument| match argument {
            Argument::Memory(memory) => Some(memory),
            _ => None,
        })
    }

    /// Also notes which buffers and images have changed, for [`Self::restore`].
    pub fn checksums(&mut self) -> Result<Vec<Checksum>, Error> {
        let device = self.device;
        let checksum = |memory: &mut Memory| {
            let crc = memory.view(device, crc32fast::hash)?;
            memory.written |= crc != memory.initial_crc;
            Ok(Checksum { object: memory.object, crc })
        };
        self.memories().map(checksum).collect()
    }

    /// Stores the current contents in `objects` as the launch's outputs, and returns their checksums.
    pub fn keep_outputs(&mut self, objects: &mut [Object]) -> Result<Vec<Checksum>, Error> {
        let device = self.device;
        let checksums = self.checksums()?;
        for (memory, &Checksum { object: id, crc }) in self.memories().zip(&checksums) {
            let object = &mut objects[usize::from(id.0)];
            object.crc32 = Some(crc);
            object.changed = crc != memory.initial_crc;
            if memory.initial.len() <= MAX_KEPT_BYTES {
                object.initial = Some(without_last_zeros(&memory.initial).to_vec().into());
            }
            if object.changed && memory.initial.len() <= MAX_KEPT_BYTES {
                object.contents = Some(memory.view(device, <[u8]>::to_vec)?.into());
            }
        }
        Ok(checksums)
    }

    /// Gives `read` each buffer's or image's contents at the start and now, in the order of [`Self::checksums`].
    pub fn view_each<R>(
        &mut self,
        read: impl Fn(ObjectId, &[u8], &[u8]) -> R,
    ) -> Result<Vec<R>, Error> {
        let device = self.device;
        self.memories()
            .map(|memory| memory.view(device, |now| read(memory.object, &memory.initial, now)))
            .collect()
    }

    /// Puts back the initial contents of whatever [`Self::checksums`] has seen to change.
    pub fn restore(&mut self) -> Result<(), Error> {
        let device = self.device;
        self.memories()
            .filter(|memory| memory.written)
            .try_for_each(|memory| memory.restore(device))
    }

    /// Puts back the initial contents after any run.
    pub fn reset(&mut self) -> Result<(), Error> {
        self.checksums()?;
        self.restore()
    }
}

impl Memory {
    fn restore(&mut self, device: &Device) -> Result<(), Error> {
        match &mut self.storage {
            Storage::Null => Ok(()),
            Storage::Buffer(buffer) => device.write(buffer, &self.initial),
            Storage::Image(image) => image.write(device, &mut self.initial),
        }
    }

    fn view<R>(&self, device: &Device, read: impl FnOnce(&[u8]) -> R) -> Result<R, Error> {
        match &self.storage {
            Storage::Null => Ok(read(&[])),
            Storage::Buffer(buffer) => device.view(buffer, self.initial.len(), read),
            Storage::Image(image) => Ok(read(&image.read(device)?)),
        }
    }
}

fn without_last_zeros(mut bytes: &[u8]) -> &[u8] {
    for zeros in [&[0; 256][..], &[0]] {
        while let Some(rest) = bytes.strip_suffix(zeros) {
            bytes = rest;
        }
    }
    bytes
}
