//! The variables and functions that instrumenting adds.

use std::collections::HashMap;

use crate::front::ast::Id;

#[derive(Default)]
pub struct Declarations {
    /// How many names have been made, in the whole program.
    names: usize,
    /// For the top of the current function.
    variables: String,
    /// To go before the current function.
    functions: String,
    /// The names that belong to a node, by their stems.
    of_nodes: HashMap<(Id, &'static str), String>,
    /// The current function's scratch variables, by size.
    spares: HashMap<usize, String>,
}

impl Declarations {
    /// A name that nothing else in the program has.
    pub fn new_name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("__ls_{stem}{}", self.names)
    }

    /// Declares a variable of this type in the current function, and returns its name.
    pub fn temporary(&mut self, ty: &str) -> String {
        let name = self.new_name("t");
        self.add_variable(&format!("{ty} {name}"));
        name
    }

    /// The same name each time for one node and stem.
    pub fn name_for(&mut self, node: Id, stem: &'static str) -> String {
        self.of_nodes.get(&(node, stem)).cloned().unwrap_or_else(|| {
            let name = self.new_name(stem);
            self.of_nodes.insert((node, stem), name.clone());
            name
        })
    }

    /// As [`Self::name_for`], and the first time it declares a variable that starts as 0.
    pub fn variable_for(&mut self, node: Id, stem: &'static str, ty: &str) -> String {
        let is_new = !self.of_nodes.contains_key(&(node, stem));
        let name = self.name_for(node, stem);
        if is_new {
            self.add_variable(&format!("{ty} {name} = 0"));
        }
        name
    }

    /// Code for a pointer to scratch memory that suits any type of this size.
    pub fn spare(&mut self, bytes: usize) -> String {
        let bytes = bytes.next_power_of_two();
        let name = self.spares.get(&bytes).cloned().unwrap_or_else(|| {
            let name = self.new_name("spare");
            self.add_variable(&format!(
                "char {name}[{bytes}] __attribute__((aligned({})))",
                bytes.min(128)
            ));
            self.spares.insert(bytes, name.clone());
            name
        });
        format!("(__private char *){name}")
    }

    pub fn add_variable(&mut self, declaration: &str) {
        self.variables += &format!(" {declaration};");
    }

    pub fn add_function(&mut self, definition: &str) {
        self.functions += definition;
    }

    pub fn take_variables(&mut self) -> String {
        self.spares.clear();
        std::mem::take(&mut self.variables)
    }

    pub fn take_functions(&mut self) -> String {
        std::mem::take(&mut self.functions)
    }
}
