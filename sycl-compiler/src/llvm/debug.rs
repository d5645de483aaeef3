//! Source locations, from the line tables.

use std::iter;

use super::api::Metadata;
use super::version::{SCOPE_LINKAGE_NAME, SCOPE_NAME, SCOPE_PARENT, SUBPROGRAM_KIND};
use super::{Value, context, from_counted, llvm};

/// A position in one function of a chain of inlined calls.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Frame {
    pub(crate) file: String,
    pub(crate) line: u32,
    pub(crate) column: u32,
}

impl Frame {
    pub(crate) fn is_in_standard_library(&self) -> bool {
        self.file.starts_with("/rustc/")
            || self.file.starts_with("library/")
            || self.file.contains("/rustlib/src/")
    }
}

impl Value {
    fn locations(self) -> impl Iterator<Item = Metadata> {
        iter::successors(llvm!(LLVMInstructionGetDebugLoc(self)), |&inner| {
            llvm!(LLVMDILocationGetInlinedAt(inner))
        })
    }

    /// Where an instruction is, then where that function was called, and so on outwards.
    pub(crate) fn frames(self) -> Vec<Frame> {
        let frame = |location| {
            let file = llvm!(LLVMDIScopeGetFile(llvm!(LLVMDILocationGetScope(location))));
            Frame {
                file: file
                    .map(|file| from_counted(|length| llvm!(LLVMDIFileGetFilename(file, length))))
                    .unwrap_or_default(),
                line: llvm!(LLVMDILocationGetLine(location)),
                column: llvm!(LLVMDILocationGetColumn(location)),
            }
        };
        self.locations().map(frame).collect()
    }

    /// The path of the function that each of [`frames`](Self::frames) is in.
    pub(crate) fn frame_functions(self) -> Vec<String> {
        let function = |location| {
            let mut scopes =
                iter::successors(Some(llvm!(LLVMDILocationGetScope(location))), |&scope| {
                    field(scope, SCOPE_PARENT).map(|parent| llvm!(LLVMValueAsMetadata(parent)))
                });
            let subprogram =
                scopes.find(|&scope| llvm!(LLVMGetMetadataKind(scope)) == SUBPROGRAM_KIND)?;
            let name = text_field(subprogram, SCOPE_LINKAGE_NAME)
                .or_else(|| text_field(subprogram, SCOPE_NAME))?;
            Some(format!("{:#}", rustc_demangle::demangle(&name)))
        };
        self.locations().map(|location| function(location).unwrap_or_default()).collect()
    }

    /// For a function whose instructions have moved into `heir`.
    pub(crate) fn pass_source_to(self, heir: Self) {
        llvm!(LLVMSetSubprogram(heir, llvm!(LLVMGetSubprogram(self))));
        llvm!(LLVMSetSubprogram(self, None));
    }

    /// A function's last name with its generic arguments, as in `fmt<u32>`.
    pub(crate) fn source_name(self) -> Option<String> {
        text_field(llvm!(LLVMGetSubprogram(self))?, SCOPE_NAME)
    }
}

fn field(node: Metadata, position: u32) -> Option<Value> {
    llvm!(LLVMGetOperand(llvm!(LLVMMetadataAsValue(context(), node)), position))
}

fn text_field(node: Metadata, position: u32) -> Option<String> {
    field(node, position).map(|text| from_counted(|length| llvm!(LLVMGetMDString(text, length))))
}
