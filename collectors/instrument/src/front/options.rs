//! OpenCL build options, sorted into those for clang and those for the driver.

use crate::Error;

#[derive(Clone, Debug, Default)]
pub struct BuildOptions {
    /// `-D` and `-U` as directives, since drivers reject values with spaces.
    pub(crate) directives: String,
    pub(crate) includes: Vec<String>,
    pub(crate) others: Vec<String>,
}

impl BuildOptions {
    pub fn parse(options: &str) -> Result<Self, Error> {
        Self::from_words(&shlex::split(options).ok_or_else(|| Error::Options(options.into()))?)
    }

    pub fn from_words(words: &[String]) -> Result<Self, Error> {
        let mut options = Self::default();
        let mut rest = words.iter();
        while let Some(word) = rest.next() {
            let Some((flag @ ("-D" | "-U" | "-I"), attached)) = word.split_at_checked(2) else {
                options.others.push(word.clone());
                continue;
            };
            let value = match attached {
                "" => rest.next().ok_or_else(|| Error::Options(words.join(" ")))?,
                attached => attached,
            };
            match flag {
                "-I" => options.includes.push(value.to_owned()),
                "-U" => options.directives += &format!("#undef {value}\n"),
                _ => {
                    let (name, body) = value.split_once('=').unwrap_or((value, "1"));
                    options.directives += &format!("#define {name} {body}\n");
                }
            }
        }
        Ok(options)
    }

    /// Puts a folder before the others in which includes are looked for.
    pub fn include_first(&mut self, folder: &std::path::Path) {
        self.includes.insert(0, folder.to_string_lossy().into_owned());
    }

    /// The options with which to build [`crate::Parsed::plain`].
    pub fn for_plain(&self) -> String {
        self.others.join(" ")
    }

    /// The options with which to build the instrumented code. Its warnings are turned off, as they
    /// are not the user's.
    pub fn for_instrumented(&self) -> String {
        let kept = self.others.iter().map(String::as_str).filter(|&word| word != "-Werror");
        kept.chain(["-w"]).collect::<Vec<_>>().join(" ")
    }

    /// Without the options that only some vendors' drivers know.
    pub fn portable(&self) -> Self {
        let standard = [
            "-w",
            "-Werror",
            "-cl-single-precision-constant",
            "-cl-denorms-are-zero",
            "-cl-fp32-correctly-rounded-divide-sqrt",
            "-cl-opt-disable",
            "-cl-mad-enable",
            "-cl-no-signed-zeros",
            "-cl-unsafe-math-optimizations",
            "-cl-finite-math-only",
            "-cl-fast-relaxed-math",
            "-cl-uniform-work-group-size",
            "-cl-kernel-arg-info",
        ];
        let mut options = self.clone();
        options.others.retain(|word| standard.contains(&&**word) || word.starts_with("-cl-std="));
        options
    }

    /// Whether these options allow non-uniform work-groups, on a driver that supports them.
    pub fn allow_smaller_groups(&self) -> bool {
        self.standard().is_some_and(|standard| !standard.starts_with("CL1"))
            && !self.others.iter().any(|word| word == "-cl-uniform-work-group-size")
    }

    pub(crate) fn standard(&self) -> Option<&str> {
        self.others.iter().rev().find_map(|word| word.strip_prefix("-cl-std="))
    }

    /// The options that change what an optimiser may do.
    pub(crate) fn for_optimiser(&self) -> impl Iterator<Item = &str> {
        let known = ["-cl-mad-enable", "-cl-unsafe-math-optimizations", "-cl-finite-math-only"];
        self.others.iter().map(String::as_str).filter(move |word| known.contains(word))
    }

    /// Whether functions such as `sin` may be the hardware's approximations.
    pub(crate) fn allow_approximations(&self) -> bool {
        let relaxed = ["-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations"];
        self.others.iter().any(|word| relaxed.contains(&word.as_str()))
    }

    /// Whether two builds of one kernel may round differently.
    pub fn allow_other_rounding(&self) -> bool {
        self.allow_approximations() || self.for_optimiser().next().is_some()
    }

    /// The options that change macros or types.
    pub(crate) fn for_clang(&self) -> impl Iterator<Item = &str> {
        let known = ["-cl-fast-relaxed-math", "-cl-single-precision-constant"];
        self.others.iter().map(String::as_str).filter(move |word| known.contains(word))
    }
}
