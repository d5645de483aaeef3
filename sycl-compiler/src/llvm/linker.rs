//! Links many modules into one, in a time that is nearly linear in their number.
//!
//! Each link starts by reading every instruction of its destination, to learn its types. So the bodies
//! that are there already are taken out meanwhile.

use std::iter;

use super::{Block, Module, Value, llvm};

/// While it lives, the module's functions have only their names and whether they are defined.
pub(crate) struct Linker<'a> {
    module: &'a Module,
    /// In the module's order. Each function has one empty block in their place.
    bodies: Vec<(Value, Vec<Block>)>,
}

impl<'a> Linker<'a> {
    pub(crate) fn new(module: &'a Module) -> Self {
        Self { module, bodies: Vec::new() }
    }

    /// `other` must not override a definition.
    pub(crate) fn link(&mut self, other: Module) {
        // A link adds its definitions at the end.
        let next = |&function: &Value| llvm!(LLVMGetNextFunction(function));
        let first = match self.bodies.last() {
            Some((last, _)) => next(last),
            None => llvm!(LLVMGetFirstFunction(self.module.0)),
        };
        for function in iter::successors(first, next).filter(|f| !f.is_declaration()) {
            let blocks = function.blocks();
            blocks.iter().for_each(|&block| llvm!(LLVMRemoveBasicBlockFromParent(block)));
            function.add_block();
            self.bodies.push((function, blocks));
        }
        self.module.link(other);
    }
}

impl Drop for Linker<'_> {
    fn drop(&mut self) {
        for (function, blocks) in self.bodies.drain(..) {
            function.blocks().into_iter().for_each(|empty| llvm!(LLVMDeleteBasicBlock(empty)));
            for block in blocks {
                llvm!(LLVMAppendExistingBasicBlock(function, block));
            }
        }
    }
}
