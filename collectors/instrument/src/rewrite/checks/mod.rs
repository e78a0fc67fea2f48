//! Puts in the checks that emit no events. They wrap an expression after its own rule has, so a check sees
//! what the hooks inside it give.

mod arithmetic;
pub mod endless;
pub mod images;
mod members;
mod non_finite;
pub mod private_accesses;
pub mod private_variables;
pub mod spans;

use super::rewriter::Rewriter;
use crate::front::ast::Node;

pub fn check_expression(rewriter: &mut Rewriter, node: &Node) {
    if node.is_lvalue() {
        members::check_index(rewriter, node);
        private_accesses::check_place(rewriter, node);
    } else if node.is_expression() {
        arithmetic::check(rewriter, node);
        private_accesses::check_value(rewriter, node);
        spans::follow(rewriter, node);
        if rewriter.settings.target.finds_non_finite {
            non_finite::check(rewriter, node);
        }
    }
}
