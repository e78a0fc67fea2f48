//! Reads a kernel that has no launch file, for guessing one. It needs no driver.

use std::path::Path;

use lanescope_cuda::{ArgumentKind, Lowered};
use lanescope_instrument::{BuildOptions, Clang, Focus, Parsed, Request};
use lanescope_launch::guess::Outline;
use lanescope_trace::Language;

use crate::Error;

/// Of the kernel `wanted`, or else the first. `kinds` are those that an `allow` annotation may name.
pub fn outline(path: &Path, wanted: Option<&str>, kinds: &[&str]) -> Result<Outline, Error> {
    let mut defines = Vec::new();
    let mut first_error = None;
    loop {
        let error = match read(path, wanted, kinds, &defines) {
            Err(Error::Input(log)) => log,
            result => return result,
        };
        let known = defines.len();
        for (name, value) in missing_macros(&error) {
            if defines.iter().all(|(own, _)| *own != name) {
                defines.push((name, value.to_owned()));
            }
        }
        if defines.len() == known {
            // An error that remains is the user's own, unless a guessed macro may have caused it.
            return Err(Error::Input(first_error.unwrap_or(error)));
        }
        first_error.get_or_insert(error);
    }
}

/// The names in capitals that clang's errors call unknown, each with a likely value.
fn missing_macros(log: &str) -> impl Iterator<Item = (String, &'static str)> {
    let signs = [("unknown type name '", "float"), ("undeclared identifier '", "16")];
    signs.into_iter().flat_map(move |(sign, value)| {
        let names = log.split(sign).skip(1).filter_map(|rest| Some(rest.split_once('\'')?.0));
        let macros =
            names.filter(|name| !name.contains(char::is_lowercase) && !name.starts_with("CLK_"));
        macros.map(move |name| (name.to_owned(), value))
    })
}

fn read(
    path: &Path,
    wanted: Option<&str>,
    kinds: &[&str],
    defines: &[(String, String)],
) -> Result<Outline, Error> {
    let clang = Clang::from_environment();
    let source = Path::new(path.file_name().unwrap_or_default());
    let folder = path.with_file_name(".");
    let options = BuildOptions::default();
    let request =
        Request { path: source, folder: &folder, defines, options: &options, driver: None };
    let language = Language::of_file(path);
    let choose = |kernels: &[String]| {
        let first = kernels.first().map(String::as_str);
        let none = || Error::Input(format!("{} defines no kernel", path.display()));
        wanted.or(first).map(String::from).ok_or_else(none)
    };
    let outline = |parsed: &Parsed, name: &str, kernel, kernels, has_dynamic_shared| {
        Ok::<_, Error>(Outline {
            source: source.to_string_lossy().into_owned(),
            kernels,
            kernel,
            tokens: parsed.tokens_of(name)?,
            defines: defines.to_vec(),
            is_opencl: language.is_opencl(),
            has_dynamic_shared,
            own_local_ids: [true; 2],
        })
    };
    if language.is_opencl() {
        let parsed = Parsed::with_finding_kinds(&clang, &request, kinds)?;
        let kernels = parsed.kernel_names();
        let name = choose(&kernels)?;
        if !kernels.contains(&name) {
            let known = kernels.join(", ");
            return Err(Error::Input(format!(
                "{} has no kernel `{name}` (it has: {known})",
                path.display()
            )));
        }
        let kernel = parsed.instrument(Some(&name), &Focus::default())?.kernels.remove(0);
        return outline(&parsed, &name, kernel, kernels, false);
    }
    let kernels = lanescope_cuda::kernel_names(&request)?;
    let wanted = choose(&kernels)?;
    let instance = kernels.iter().find(|own| own.split('<').next() == Some(&wanted));
    let mut launch = lanescope_cuda::Launch::new(language, instance.unwrap_or(&wanted).clone());
    // Only this size shows which array is the dynamic one.
    const MARK: u64 = 16 * 1021;
    let without = launch.clone();
    launch.shared = Some(MARK);
    // A kernel that has such an array is refused without a size.
    let lowered = Lowered::new(&clang, &request, without)
        .or_else(|_| Lowered::new(&clang, &request, launch))?;
    let parsed = lowered.parse(&clang, 256, kinds)?;
    let program = parsed.instrument(Some(Lowered::KERNEL), &Focus::default());
    let mut program = program.map_err(|error| lowered.explain(error))?;
    lowered.rename(&mut program);
    let mut kernel = program.kernels.remove(0);
    let mut arguments = lowered.arguments().iter();
    kernel.params.retain(
        |_| !matches!(arguments.next(), Some(own) if matches!(own.kind, ArgumentKind::Variable(_))),
    );
    let dynamic = kernel.objects.iter_mut().filter(|own| own.bytes == MARK);
    let has_dynamic_shared = dynamic.map(|own| own.bytes = 0).count() > 0;
    let outline = outline(&parsed, Lowered::KERNEL, kernel, kernels, has_dynamic_shared)?;
    Ok(Outline { own_local_ids: lowered.names_thread_axes(), ..outline })
}
