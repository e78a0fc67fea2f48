//! Image functions that do not suit their image or their sampler.

use lanescope_trace::{FaultKind, ObjectId, Op};

use crate::checks::handles::{Sampler, sources};
use crate::front::ast::Node;
use crate::rewrite::rewriter::Rewriter;

/// The kernel's image that a call accesses, if it is always the same.
pub fn only_image(rewriter: &Rewriter, call: &Node) -> Option<ObjectId> {
    match sources(&rewriter.settings.plan.bindings, &call.inner[1])[..] {
        [image] => rewriter.facts.objects.id(image),
        _ => None,
    }
}

/// The statements that check a call, in a wrapper whose image is `a0`. `is_inside` is code for whether
/// the coordinates lie in the image, if they are integers.
pub fn checks(rewriter: &mut Rewriter, call: &Node, op: Op, is_inside: Option<&str>) -> String {
    let function = call.callee().map_or(String::new(), |callee| callee.name.to_string());
    let channel = match function.rsplit("image").next() {
        Some("i") => "SIGNED",
        Some("ui") => "UNSIGNED",
        _ => "FLOAT",
    };
    let check = rewriter.check(FaultKind::ImageType { function }, call);
    let mut code = format!(
        "int channel = get_image_channel_data_type(a0); if (!__ls_{channel}_CHANNEL(channel)) __ls_fail(__ls, {check}, 0); "
    );
    if op == Op::Store {
        return code;
    }
    // A helper may be given several samplers. Only what holds for all of them is reported.
    let handle = Some(&call.inner[2])
        .filter(|argument| rewriter.facts.type_of(argument).numbers().is_none());
    let samplers =
        handle.map(|handle| sources(&rewriter.settings.plan.bindings, handle)).unwrap_or_default();
    let samplers = Vec::from_iter(
        samplers.into_iter().map(|own| Sampler::of(own, &rewriter.settings.target.samplers)),
    );
    let rules = samplers
        .iter()
        .map(|&sampler| sampler?.broken_rule(channel != "FLOAT", is_inside.is_some()));
    if let Some(&[rule, ..]) = rules.collect::<Option<Vec<_>>>().as_deref() {
        code += &format!(
            "__ls_fail(__ls, {}, 0); ",
            rewriter.check(FaultKind::UnsuitableSampler { rule }, call)
        );
    }
    if let Some(is_inside) =
        is_inside.filter(|_| samplers.iter().all(|own| own.is_some_and(Sampler::has_no_addressing)))
    {
        code += &format!(
            "__ls_expect(__ls, {}, {is_inside}, 0); ",
            rewriter.check(FaultKind::ReadOutsideImage, call)
        );
    }
    code
}
