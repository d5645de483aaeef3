//! The metadata that tells LLVM's passes about an instruction.

use super::api::Metadata;
use super::{Value, context, llvm};

fn kind(name: &str) -> u32 {
    llvm!(LLVMGetMDKindIDInContext(context(), name.as_ptr(), name.len() as u32))
}

fn node(fields: &[Metadata]) -> Metadata {
    llvm!(LLVMMDNodeInContext2(context(), fields.as_ptr(), fields.len()))
}

impl Value {
    pub(crate) fn has_metadata(self, name: &str) -> bool {
        llvm!(LLVMGetMetadata(self, kind(name))).is_some()
    }

    fn set_metadata(self, name: &str, node: Metadata) {
        llvm!(LLVMSetMetadata(self, kind(name), Some(llvm!(LLVMMetadataAsValue(context(), node)))));
    }

    pub(crate) fn remove_metadata(self, name: &str) {
        llvm!(LLVMSetMetadata(self, kind(name), None));
    }

    /// For a kind whose presence is all that it says.
    pub(crate) fn set_flag_metadata(self, name: &str) {
        self.set_metadata(name, node(&[]));
    }

    /// Tells the processor that a store need not go through its caches.
    pub(crate) fn set_streaming(self) {
        self.set_metadata("nontemporal", node(&[llvm!(LLVMValueAsMetadata(Self::integer(32, 1)))]));
    }

    /// Promises that a load of 32 bits gives no negative number.
    pub(crate) fn set_non_negative(self) {
        let ends = [0, 1 << 31].map(|end| llvm!(LLVMValueAsMetadata(Self::integer(32, end))));
        self.set_metadata("range", node(&ends));
    }

    /// For the branch that closes a loop.
    pub(crate) fn set_loop_hint(self, name: &str, number: u64) {
        let name = llvm!(LLVMMDStringInContext2(context(), name.as_ptr(), name.len()));
        let hint = node(&[name, llvm!(LLVMValueAsMetadata(Self::integer(32, number)))]);
        // A loop's node starts with itself.
        let placeholder = llvm!(LLVMTemporaryMDNode(context(), std::ptr::null(), 0));
        let hints = node(&[placeholder, hint]);
        llvm!(LLVMMetadataReplaceAllUsesWith(placeholder, hints));
        self.set_metadata("llvm.loop", hints);
    }
}
