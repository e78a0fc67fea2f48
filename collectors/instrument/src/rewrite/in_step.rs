//! The plain form of a lowered kernel. It records nothing, but its threads must still meet as on a GPU.

use super::facts::Facts;
use super::output::Output;
use super::predication::{Frame, predicate_function};
use super::warps::{has_exchanges, is_meeting, needs_board, redirect_meeting};
use crate::front::tokens::Span;
use crate::objects::Objects;
use crate::program::Program;
use crate::{Error, Lowering, uniformity};

/// What predication needs of the runtime.
const WAITING: &str = "
typedef struct { uint wait; } __ls_state;
#define __ls_resume(self, label) ((self)->wait = (self)->wait == (label) ? 0 : (self)->wait)
__ls_STEP int __ls_stay(__private __ls_state *self, int condition, uint label) {
    if (!self->wait && !condition) self->wait = label;
    return !self->wait;
}
";

pub fn plain_in_step(program: &Program, lowering: &Lowering) -> Result<String, Error> {
    let is_predicated = !uniformity::barriers_are_uniform(program);
    let objects = Objects::new(program)?;
    let function = &program.functions[0];
    let facts = Facts::new(program, &objects, function);
    let mut out = Output::default();
    for call in function.body.descendants().filter(|node| is_meeting(program, node, false)) {
        redirect_meeting(&mut out.edits, call, "0");
    }
    let frame = if is_predicated { predicate_function(&facts, &mut out) } else { Frame::default() };
    if needs_board(program, is_predicated) {
        let prologue = format!(
            "__ls_DECLARE_WARPS; __ls_state __ls_own = {{0}}; __private __ls_state *__ls = &__ls_own; {}{}",
            out.declarations.take_variables(),
            frame.prologue
        );
        let body = function.body.span;
        out.edits.wrap(Span::new(body.first + 1, body.last), prologue, "");
        out.edits.replace(body.last, frame.epilogue + "}");
    }
    Ok(format!(
        "#define __ls_PREDICATED {}\n{}{WAITING}{}\n{}",
        u8::from(is_predicated),
        lowering.runtime(has_exchanges(program)),
        out.edits.render(program.tokens, program.tokens.whole()),
        lowering.library
    ))
}
