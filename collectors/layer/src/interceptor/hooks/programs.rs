//! Hooks for making and building programs. Their sources are kept in the recorder's folder, by hash,
//! so that a binary made in one process can be traced back to its source in another.

use std::collections::HashMap;
use std::ffi::c_char;
use std::path::{Path, PathBuf};

use crate::Wire;
use crate::interceptor::cl::{self, Handle, Opaque, SUCCESS, Status};
use crate::interceptor::command::{host_call, host_call_with};
use crate::interceptor::hash::hash;
use crate::interceptor::includes::{self, Header};
use crate::interceptor::state::process::process;
use crate::interceptor::state::programs::{Origin, Program};
use crate::interceptor::state::settings::{folder, settings};
use crate::interceptor::system::now;
use crate::protocol::{BINARIES as BINARY_FOLDER, Call, Unit, program_path};

const DEVICES: u32 = 0x1163;
const SOURCE: u32 = 0x1164;
const BINARY_SIZES: u32 = 0x1165;
const BINARIES: u32 = 0x1166;

const FROM_BINARY: &str = "its program was loaded from a binary whose source was not seen. \
    If the application keeps a cache of kernels, clear it";
const FROM_IL: &str = "its program was loaded from SPIR-V, and has no source";
const BUILT_IN: &str = "it is built into the device, and has no source";
const NO_ROOM: &str = "its source could not be written to the temporary folder";

fn captures_any() -> bool {
    settings().is_some_and(|settings| settings.count > 0)
}

/// Another thread or process may be reading the same name.
fn write_atomically(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let temporary = path.with_extension(format!("{}-{}", std::process::id(), now()));
    std::fs::write(&temporary, bytes).and_then(|()| std::fs::rename(temporary, path))
}

fn save_units(units: Vec<Unit>) -> Origin {
    let bytes = units.to_bytes();
    write_atomically(&program_path(folder(), hash(&bytes)), &bytes).map_err(|_| NO_ROOM)?;
    Ok(hash(&bytes))
}

fn binary_path(binary: &[u8]) -> PathBuf {
    folder().join(BINARY_FOLDER).join(hash(binary).to_string())
}

fn created(program: Handle, origins: impl IntoIterator<Item = (Handle, Origin)>) -> Handle {
    let origins: HashMap<_, _> = origins.into_iter().collect();
    process().programs.0.insert(program, Program { has_source: origins.is_empty(), origins });
    program
}

/// The driver has joined the strings, whatever their lengths and ends.
unsafe fn source(program: Handle) -> Vec<u8> {
    let mut text = cl::query_list(next::clGetProgramInfo, program, SOURCE);
    text.retain(|&byte| byte != 0);
    text
}

/// Saves the program's sources. This comes before the build, whose callback may launch kernels.
unsafe fn note_build(
    program: Handle,
    devices: &[Handle],
    options: *const c_char,
    headers: &[Header],
) {
    if !captures_any() || !process().programs.0.get(&program).is_some_and(|known| known.has_source)
    {
        return;
    }
    let all: Vec<Handle> = cl::query_list(next::clGetProgramInfo, program, DEVICES);
    let is_pocl = all
        .first()
        .is_some_and(|&device| cl::device_name(device).contains("Portable Computing Language"));
    let origin =
        save_units(vec![includes::unit(source(program), &cl::text(options), headers, is_pocl)]);
    let mut process = process();
    let origins = &mut process.programs.0.entry(program).or_default().origins;
    if devices.is_empty() {
        origins.clear();
    }
    origins.extend(devices.iter().map(|&device| (device, origin)));
    // Sub-devices run what was built for their parent.
    origins.insert(0, origin);
}

/// A hash of what a build from source is given, once [`note_build`] has seen it. Its includes are known only if
/// launches are captured.
unsafe fn build_hash(program: Handle, devices: &[Handle], options: *const c_char) -> Option<u64> {
    let origin = {
        let programs = &process().programs;
        programs.0.get(&program).filter(|known| known.has_source)?;
        programs.origin(program, 0).unwrap_or(0)
    };
    let devices = if devices.is_empty() {
        cl::query_list(next::clGetProgramInfo, program, DEVICES)
    } else {
        devices.to_vec()
    };
    let given = format!("{origin} {devices:?} {} {}", std::process::id(), cl::text(options));
    Some(hash(&[given.as_bytes(), &source(program)].concat()))
}

fn link(inputs: &[Handle], device: Handle) -> Origin {
    let units = |&input: &Handle| {
        let hash = process().programs.origin(input, device)?;
        Vec::<Unit>::read(&program_path(folder(), hash)).ok_or(NO_ROOM)
    };
    save_units(inputs.iter().map(units).collect::<Result<Vec<_>, _>>()?.concat())
}

unsafe fn note_binaries(program: Handle, binaries: &[*const u8]) {
    let devices: Vec<Handle> = cl::query_list(next::clGetProgramInfo, program, DEVICES);
    let sizes: Vec<usize> = cl::query_list(next::clGetProgramInfo, program, BINARY_SIZES);
    for ((device, size), &binary) in devices.into_iter().zip(sizes).zip(binaries) {
        let origin = process().programs.origin(program, device);
        let binary = cl::slice(binary, size);
        if let (Ok(hash), [_, ..]) = (origin, binary) {
            let _ = write_atomically(&binary_path(binary), &hash.to_bytes());
        }
    }
}

hooks! {
    26 fn clCreateProgramWithSource(context: Handle, count: u32, texts: Opaque, lengths: Opaque, status: Opaque) -> Handle, |forward| {
        created(forward(), [])
    }
    138 fn clCreateProgramWithIL(context: Handle, code: Opaque, length: usize, status: Opaque) -> Handle, |forward| {
        created(forward(), [(0, Err(FROM_IL))])
    }
    97 fn clCreateProgramWithBuiltInKernels(context: Handle, count: u32, devices: Opaque, names: Opaque, status: Opaque) -> Handle, |forward| {
        created(forward(), [(0, Err(BUILT_IN))])
    }
    27 fn clCreateProgramWithBinary(
        context: Handle, count: u32, devices: *const Handle, sizes: *const usize, binaries: *const *const u8,
        statuses: Opaque, status: Opaque
    ) -> Handle, |forward| {
        let program = forward();
        let count = if program != 0 && captures_any() { count as usize } else { 0 };
        let origin = |at| u64::read(&binary_path(cl::slice(*binaries.add(at), *sizes.add(at)))).ok_or(FROM_BINARY);
        let origins: Vec<_> = (0..count).map(|at| (*devices.add(at), origin(at))).collect();
        let otherwise = origins.first().map_or(Err(FROM_BINARY), |&(_, origin)| origin);
        created(program, origins.into_iter().chain([(0, otherwise)]))
    }
    32 fn clGetProgramInfo(program: Handle, name: u32, room: usize, out: *mut u8, size: *mut usize) -> Status, |forward| {
        let status = forward();
        if name == BINARIES && status == SUCCESS && !out.is_null() && captures_any() {
            note_binaries(program, cl::slice(out.cast(), room / size_of::<usize>()));
        }
        status
    }
    30 fn clBuildProgram(program: Handle, count: u32, devices: *const Handle, options: *const c_char, callback: Opaque, data: Opaque) -> Status, |forward| {
        let devices = cl::slice(devices, count as usize);
        note_build(program, devices, options, &[]);
        let call = Call { blocking: callback == 0, ..Call::new("build", "clBuildProgram") };
        host_call_with(call, build_hash(program, devices, options), forward)
    }
    98 fn clCompileProgram(
        program: Handle, count: u32, devices: *const Handle, options: *const c_char,
        header_count: u32, headers: *const Handle, names: *const *const c_char, callback: Opaque, data: Opaque
    ) -> Status, |forward| {
        let given = cl::slice(names, header_count as usize).iter().zip(cl::slice(headers, header_count as usize));
        let headers: Vec<_> = given.map(|(&name, &header)| (cl::text(name), source(header))).collect();
        let devices = cl::slice(devices, count as usize);
        note_build(program, devices, options, &headers);
        let call = Call { blocking: callback == 0, ..Call::new("build", "clCompileProgram") };
        host_call_with(call, build_hash(program, devices, options).filter(|_| captures_any() || headers.is_empty()), forward)
    }
    99 fn clLinkProgram(
        context: Handle, count: u32, devices: *const Handle, options: Opaque,
        input_count: u32, inputs: *const Handle, callback: Opaque, data: Opaque, status: *mut Status
    ) -> Handle, |_| {
        let targets = cl::slice(devices, count as usize).iter().chain(&[0]).filter(|_| captures_any());
        let origins: Vec<_> = targets.map(|&device| (device, link(cl::slice(inputs, input_count as usize), device))).collect();
        let mut program = 0;
        let forward = || {
            let mut status = SUCCESS;
            program = next::clLinkProgram(context, count, devices, options, input_count, inputs, callback, data, &mut status);
            status
        };
        cl::set(status, host_call(Call { blocking: callback == 0, ..Call::new("build", "clLinkProgram") }, forward));
        created(program, origins)
    }
}
