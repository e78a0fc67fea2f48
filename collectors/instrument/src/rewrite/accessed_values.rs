//! Records the numbers that accesses read and write, for a run that asks for them. Each is a watch at
//! the place of its access.

use lanescope_trace::{Op, SiteKind};

use super::rewriter::Rewriter;
use super::values::{Watched, record_value};
use crate::Flow;
use crate::builtin::Builtin;
use crate::front::ast::{CastKind, Kind, Node, Operator};
use crate::front::types::Memory;

/// Adds the value of `node` to its `flow`, if it is a load, an assignment, an atomic or a `vload`.
pub fn with_value(rewriter: &mut Rewriter, node: &Node, flow: Flow) -> Flow {
    let facts = rewriter.facts;
    let reads = matches!(
        facts.program.builtin(node),
        Some(Builtin::Vector { op: Op::Load, .. } | Builtin::PointerAccess(Op::Atomic, _))
    );
    let place = match node.assigned().is_some() || node.is_implicit_cast(CastKind::LValueToRValue) {
        true => Some(&node.inner[0]).filter(|own| facts.types.of(own).memory != Memory::Private),
        false => reads.then_some(node),
    };
    let (Some(place), Some((scalar, width))) = (place, facts.type_of(node).numbers()) else {
        return flow;
    };
    if flow.is_nothing() {
        return flow;
    }
    // `a[i]++` gives the old value, and stores another.
    let is_postfix = node.is(Kind::UnaryOperator) && node.span.first == place.span.first;
    let step = if node.operator == Operator::Increment { " + 1" } else { " - 1" };
    let mut flows = vec![flow];
    rewriter.observe(node, &facts.value_type(node), |rewriter, variable| {
        let record = |index: usize| {
            let component = if width == 1 { String::new() } else { format!(".s{index:x}") };
            let code = format!(
                "(({scalar})({variable}{component}{}))",
                if is_postfix { step } else { "" }
            );
            let site = rewriter.site(SiteKind::Watch(scalar), place);
            let (flow, code) = record_value(rewriter, Watched { site, scalar, code: &code }, None);
            flows.push(flow);
            code
        };
        (0..width).map(record).collect::<Vec<_>>().join(", ")
    });
    Flow::sequence(flows)
}
