//! The crate's entry point: parse a file once, then instrument it as often as needed.

use lanescope_trace::{Code, Launch};

use crate::deep_stack::with_deep_stack;
use crate::front::ast::{Kind, Node};
use crate::front::preprocess::Preprocessed;
use crate::lowering::Lowering;
use crate::program::{Program, is_kernel};
use crate::{BuildOptions, Clang, Compiled, Error, Focus, Instrumented, Request, Target};
use crate::{clang_trial, clang_versions, front, rewrite};

/// A source file that clang has accepted.
pub struct Parsed {
    source: Preprocessed,
    declarations: Vec<Node>,
}

impl Parsed {
    /// The kinds of finding that [`Self::new`] accepts. A new kind does not belong here: the command
    /// line passes the current ones to [`Self::with_finding_kinds`].
    pub const BASIC_FINDING_KINDS: &[&str] = &[
        "bank-conflict",
        "uncoalesced",
        "divergence",
        "race",
        "out-of-bounds",
        "barrier-divergence",
        "uninitialized-read",
        "assertion",
    ];

    /// Preprocesses and parses the file, for a caller that has no list of the kinds of finding.
    pub fn new(clang: &Clang, request: &Request) -> Result<Self, Error> {
        Self::with_finding_kinds(clang, request, Self::BASIC_FINDING_KINDS)
    }

    /// Preprocesses and parses the file. `#pragma lanescope allow(…)` may name only these `kinds`.
    pub fn with_finding_kinds(
        clang: &Clang,
        request: &Request,
        kinds: &[&str],
    ) -> Result<Self, Error> {
        Self::for_kernel(clang, request, kinds, None)
    }

    /// As [`Self::with_finding_kinds`]. If that `kernel` is too large, it is refused sooner.
    #[doc(hidden)]
    pub fn for_kernel(
        clang: &Clang,
        request: &Request,
        kinds: &[&str],
        kernel: Option<&str>,
    ) -> Result<Self, Error> {
        let (source, declarations) = with_deep_stack(|| front::parse(clang, request, kernel))?;
        front::annotations::check_allowed(&source.annotations, kinds, &source.sources)?;
        if source.clang_major > clang_versions::NEWEST {
            clang_trial::check(clang, source.clang_major)?;
        }
        Ok(Self { source, declarations })
    }

    /// Says that the file was lowered from CUDA or HIP, and holds nothing but its kernel.
    pub fn lowered(mut self, lowering: Lowering) -> Result<Self, Error> {
        self.source.lowering = Some(lowering.clone());
        self.source.plain = with_deep_stack(|| {
            rewrite::plain_in_step(
                &Program::new(&self.source, &self.declarations, None)?,
                &lowering,
            )
        })?;
        Ok(self)
    }

    /// The program as the user wrote it, with its defines and includes inlined. It builds without
    /// `-D` or `-I` options.
    pub fn plain(&self) -> &str {
        &self.source.plain
    }

    /// The same with its macros expanded, so that it means the same to another driver.
    pub fn expanded(&self) -> String {
        match self.source.lowering {
            Some(_) => self.source.plain.clone(),
            None => rewrite::unchanged(&self.source.tokens),
        }
    }

    /// In the order of the file.
    pub fn kernel_names(&self) -> Vec<String> {
        let defined =
            self.declarations.iter().filter(|own| own.is_users && own.has(Kind::CompoundStmt));
        defined.filter(|own| is_kernel(own)).map(|own| own.name.to_string()).collect()
    }

    /// The tokens of a kernel's body, and of the functions that it calls.
    pub fn tokens_of(&self, kernel: &str) -> Result<Vec<String>, Error> {
        with_deep_stack(|| {
            let program = Program::new(&self.source, &self.declarations, Some(kernel))?;
            let spans = program.functions.iter().map(|own| own.body.span);
            let tokens = spans.flat_map(|span| span.first..=span.last);
            Ok(tokens.map(|token| program.tokens.text(token).to_owned()).collect())
        })
    }

    /// Instruments the named kernel, or every kernel, with the functions that it calls.
    pub fn instrument(&self, kernel: Option<&str>, focus: &Focus) -> Result<Instrumented, Error> {
        self.instrument_for(&Target::default(), kernel, focus)
    }

    /// As [`Self::instrument`], but the code keeps within one device's limits.
    pub fn instrument_for(
        &self,
        target: &Target,
        kernel: Option<&str>,
        focus: &Focus,
    ) -> Result<Instrumented, Error> {
        with_deep_stack(|| {
            let program = Program::new(&self.source, &self.declarations, kernel)?;
            rewrite::instrument(&program, focus, target)
        })
    }

    /// Compiles the plain kernel for a GPU, for groups of this many items.
    pub fn compile(
        &self,
        clang: &Clang,
        kernel: &str,
        options: &BuildOptions,
        items: usize,
    ) -> Result<Compiled, Error> {
        with_deep_stack(|| {
            let program = Program::new(&self.source, &self.declarations, Some(kernel))?;
            Compiled::new(clang, &program, options, items)
        })
    }

    /// Works out how often each instruction runs in a launch that `instrumented` recorded.
    pub fn weigh(
        &self,
        compiled: &Compiled,
        instrumented: &Instrumented,
        launch: &Launch,
    ) -> Result<Code, Error> {
        with_deep_stack(|| {
            let program =
                Program::new(&self.source, &self.declarations, Some(&launch.info.kernel))?;
            Ok(compiled.weigh(&program, instrumented, launch))
        })
    }

    /// Fails with [`Error::Generated`] unless clang accepts the instrumented code.
    pub fn check(&self, clang: &Clang, program: &Instrumented) -> Result<(), Error> {
        front::recheck::check(clang, &self.source.language, &program.source)
    }
}
