//! A lowered kernel, and the way back from it to the user's source.

use std::path::Path;
use std::time::Instant;

use lanescope_instrument::foreign::{diagnostic, other_options};
use lanescope_instrument::{
    BuildOptions, Clang, Error, Instrumented, Lowering, ParamKind, Parsed, Request,
};
use lanescope_trace::{FaultKind, FileId, Location, Object, SiteKind, Source};

use crate::code::{self, KERNEL, Written};
use crate::flat::Inliner;
use crate::front::{Compiled, ENTRY, Place};
use crate::ir::{Module, Operation, structure};
use crate::options::Options;
use crate::refusal::{Refusal, refuse};
use crate::request::Launch;
use crate::signature::{Argument, Signature};

const FILE: &str = "lowered.cl";

pub struct Lowered {
    launch: Launch,
    written: Written,
    /// By line of the lowered code, from 0.
    places: Vec<Place>,
    sources: Vec<Source>,
    arguments: Vec<Argument>,
    objects: Vec<(String, Object)>,
    names_warp_size: bool,
    names_thread_axes: [bool; 2],
}

impl Lowered {
    /// The kernel's name in the lowered code.
    pub const KERNEL: &str = KERNEL;

    pub fn new(clang: &Clang, request: &Request, launch: Launch) -> Result<Self, Error> {
        let start = Instant::now();
        let options = Options::new(other_options(request.options));
        let compiled = Compiled::new(clang, request, &launch, &options)?;
        let module = Module::new(&compiled.ir);
        let mut signature = Signature::new(&module.metadata);
        let written = lower(&module, &mut signature, &launch, &options)
            .map_err(|refusal| compiled.explain(refusal))?;
        let used = written.origins.iter().filter_map(|&(at, _)| at).collect();
        let mut sources = compiled.marked_sources(&used);
        // The stand-ins for missing headers have no name.
        let kept = Vec::from_iter(
            (0..).zip(&sources).filter(|(_, source)| !source.name.is_empty()).map(|(file, _)| file),
        );
        sources.retain(|source| !source.name.is_empty());
        let first = written.origins.iter().find_map(|&(at, _)| at).unwrap_or(0);
        let place = |&(at, role): &(Option<usize>, _)| {
            let mut place = compiled.place(at.unwrap_or(first), role);
            place.at.file =
                FileId(kept.partition_point(|&file: &u32| file < place.at.file.0) as u32);
            place
        };
        let places = written.origins.iter().map(place).collect();
        tracing::info!(
            "lowered `{}` to {} lines of OpenCL C in {:.0?}",
            launch.kernel,
            written.origins.len(),
            start.elapsed()
        );
        tracing::debug!("the lowered kernel:\n{}", written.text);
        let Signature { arguments, objects, .. } = signature;
        Ok(Self {
            launch,
            written,
            places,
            sources,
            arguments,
            objects,
            names_warp_size: compiled.names_warp_size(),
            names_thread_axes: compiled.names_thread_axes(),
        })
    }

    /// One for each parameter of the lowered kernel.
    pub fn arguments(&self) -> &[Argument] {
        &self.arguments
    }

    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// Whether it imitates a warp's shuffles or votes, so that its time on a GPU is not the kernel's own.
    pub fn imitates_warps(&self) -> bool {
        self.written.has_exchanges
    }

    /// For blocks of this many threads. `kinds` are those that an `allow` annotation may name.
    pub fn parse(&self, clang: &Clang, threads: usize, kinds: &[&str]) -> Result<Parsed, Error> {
        let temporary = |cause| Error::Temporary { folder: std::env::temp_dir(), cause };
        let folder = tempfile::tempdir().map_err(temporary)?;
        std::fs::write(folder.path().join(FILE), &self.written.text).map_err(temporary)?;
        let request = Request {
            path: Path::new(FILE),
            folder: folder.path(),
            defines: &[],
            options: &BuildOptions::default(),
            driver: None,
        };
        let lowering = Lowering::new(self.launch.warp, threads, self.written.library.clone());
        Parsed::with_finding_kinds(clang, &request, kinds)
            .and_then(|parsed| parsed.lowered(lowering))
            .map_err(|error| self.explain(error))
    }

    fn place(&self, line: u32) -> &Place {
        &self.places[(line as usize).clamp(1, self.places.len()) - 1]
    }

    /// A message about a place in the lowered code, with the user's line.
    pub fn diagnostic(&self, at: Location, message: &str) -> String {
        diagnostic(&self.sources, self.place(at.line).at, message)
    }

    /// Whether the source names a thread's y, and its z. The lowered code also reads them to find a lane.
    pub fn names_thread_axes(&self) -> [bool; 2] {
        self.names_thread_axes
    }

    /// Points an error about the lowered code at the user's source.
    pub fn explain(&self, error: Error) -> Error {
        let moved = |log: String| {
            let first = log.lines().find_map(|line| {
                let (place, message) = line.strip_prefix(FILE)?.split_once(": error: ")?;
                Some(diagnostic(
                    &self.sources,
                    self.place(place.split(':').nth(1)?.parse().ok()?).at,
                    message,
                ))
            });
            first.unwrap_or(log)
        };
        match error {
            Error::Source(log) => Error::Source(moved(log)),
            Error::Untraceable(log) => Error::Untraceable(moved(log)),
            other => other,
        }
    }

    /// Gives the kernel's parameters and objects the source's names and types.
    pub fn rename(&self, program: &mut Instrumented) {
        let kernel = &mut program.kernels[0];
        kernel.name.clone_from(&self.launch.kernel);
        for (param, argument) in kernel.params.iter_mut().zip(&self.arguments) {
            param.name.clone_from(&argument.name);
            param.declared.clone_from(&argument.declared);
            match &mut param.kind {
                ParamKind::Pointer { element, .. } => *element = argument.ty.clone(),
                kind => *kind = ParamKind::Value(argument.ty.clone()),
            }
        }
        for object in &mut kernel.objects {
            if let Some((_, own)) = self.objects.iter().find(|(name, _)| *name == object.name) {
                object.clone_from(own);
            }
        }
    }

    /// Makes a recording of the lowered kernel speak of the user's source.
    pub fn restore(&self, launch: &mut lanescope_trace::Launch) {
        let moved = |at: &mut Location| *at = self.place(at.line).at;
        for site in &mut launch.sites {
            let Place { at, length, text } = self.place(site.at.line);
            let component = site
                .text
                .rsplit_once(").")
                .filter(|(_, part)| matches!(site.kind, SiteKind::Watch(_)) && part.len() == 1);
            site.text =
                component.map_or_else(|| text.clone(), |(_, part)| format!("{text}.{part}"));
            site.at = *at;
            site.length = *length;
        }
        launch.sources.clone_from(&self.sources);
        let info = &mut launch.info;
        info.gaps.iter_mut().for_each(|gap| moved(&mut gap.at));
        for fault in &mut info.faults {
            let place = self.place(fault.at.line);
            // A division is lowered into the line of what uses its result, and has no place of its own.
            let Place { at, length, text } = match fault.kind {
                FaultKind::DivisionByZero => place.whole_line(&self.sources),
                _ => place.clone(),
            };
            (fault.at, fault.length, fault.text) = (at, length, text);
            if let FaultKind::NonFinite { stored_at, .. } = &mut fault.kind {
                moved(stored_at);
            }
        }
        if let Some(code) = &mut info.code {
            let allocated =
                code.allocations.values_mut().flat_map(|allocation| &mut allocation.work);
            code.work.iter_mut().chain(allocated).for_each(|work| moved(&mut work.at));
            for literal in &mut code.double_literals {
                moved(&mut literal.at);
                literal.lines = [literal.at.line; 2];
            }
        }
        info.kernel.clone_from(&self.launch.kernel);
        info.language = self.launch.language;
        info.warp =
            (self.written.has_exchanges || self.names_warp_size).then_some(self.launch.warp);
    }
}

fn lower(
    module: &Module,
    signature: &mut Signature,
    launch: &Launch,
    options: &Options,
) -> Result<Written, Refusal> {
    let instructions = module
        .function(ENTRY)
        .into_iter()
        .flat_map(|entry| entry.blocks)
        .flat_map(|block| block.instructions);
    let named = |operation| {
        if let Operation::Return(value) = operation {
            value.global().map(String::from)
        } else {
            None
        }
    };
    let Some(function) =
        instructions.filter_map(|own| named(own.operation)).find_map(|name| module.function(&name))
    else {
        return refuse(
            None,
            format!("`{}` is declared, but not defined in this file", launch.kernel),
        );
    };
    let body = structure(function, true);
    let mut inliner = Inliner::new(module);
    let arguments = signature.add_parameters(&body, &mut inliner)?;
    inliner.add_kernel(&body, arguments)?;
    signature.add_variables(&mut inliner, launch.shared)?;
    code::write(&inliner.program, &signature.parameters, options.fuses)
}
