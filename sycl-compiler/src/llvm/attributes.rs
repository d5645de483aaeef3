//! The attributes and calling conventions of functions and calls.

use super::{Kind, Type, Value, context, from_counted, llvm};

/// Where a function's own attributes are, as opposed to its result's or a parameter's.
pub(super) const WHOLE_FUNCTION: u32 = u32::MAX;

fn kind(name: &str) -> u32 {
    llvm!(LLVMGetEnumAttributeKindForName(name.as_ptr(), name.len()))
}

impl Value {
    pub(crate) fn has_attribute(self, name: &str) -> bool {
        llvm!(LLVMGetEnumAttributeAtIndex(self, WHOLE_FUNCTION, kind(name))).is_some()
    }

    /// The names of those that are not built into LLVM, such as a target's.
    pub(crate) fn string_attributes(self) -> Vec<String> {
        let mut all =
            vec![None; llvm!(LLVMGetAttributeCountAtIndex(self, WHOLE_FUNCTION)) as usize];
        llvm!(LLVMGetAttributesAtIndex(self, WHOLE_FUNCTION, all.as_mut_ptr()));
        let strings =
            all.into_iter().flatten().filter(|&one| llvm!(LLVMIsStringAttribute(one)) != 0);
        strings
            .map(|one| from_counted(|length| llvm!(LLVMGetStringAttributeKind(one, length))))
            .collect()
    }

    pub(crate) fn has_string_attribute(self, name: &str) -> bool {
        self.string_attributes().iter().any(|own| own == name)
    }

    pub(crate) fn add_string_attribute(self, name: &str, value: &str) {
        let [(name, length), (value, value_length)] =
            [name, value].map(|text| (text.as_ptr(), text.len() as u32));
        let attribute =
            llvm!(LLVMCreateStringAttribute(context(), name, length, value, value_length));
        llvm!(LLVMAddAttributeAtIndex(self, WHOLE_FUNCTION, attribute));
    }

    /// For a function or a call.
    pub(crate) fn add_attribute(self, name: &str) {
        let attribute = llvm!(LLVMCreateEnumAttribute(context(), kind(name), 0));
        match self.kind() {
            Kind::Function => llvm!(LLVMAddAttributeAtIndex(self, WHOLE_FUNCTION, attribute)),
            _ => llvm!(LLVMAddCallSiteAttribute(self, WHOLE_FUNCTION, attribute)),
        }
    }

    /// For a function or a call.
    pub(crate) fn remove_attribute(self, name: &str) {
        match (self.kind(), kind(name)) {
            (Kind::Function, 0) => llvm!(LLVMRemoveStringAttributeAtIndex(
                self,
                WHOLE_FUNCTION,
                name.as_ptr(),
                name.len() as u32
            )),
            (Kind::Function, kind) => {
                llvm!(LLVMRemoveEnumAttributeAtIndex(self, WHOLE_FUNCTION, kind))
            }
            (_, kind) => llvm!(LLVMRemoveCallSiteEnumAttribute(self, WHOLE_FUNCTION, kind)),
        }
    }

    /// Removes the attribute by which a caller copies what an argument points to, and gives the type
    /// that it copied. For a function or a call.
    pub(crate) fn take_by_value_type(self, parameter: usize) -> Option<Type> {
        let (at, by_value) = (parameter as u32 + 1, kind("byval"));
        let attribute = if self.kind() == Kind::Function {
            llvm!(LLVMGetEnumAttributeAtIndex(self, at, by_value))
                .inspect(|_| llvm!(LLVMRemoveEnumAttributeAtIndex(self, at, by_value)))
        } else {
            llvm!(LLVMGetCallSiteEnumAttribute(self, at, by_value))
                .inspect(|_| llvm!(LLVMRemoveCallSiteEnumAttribute(self, at, by_value)))
        };
        attribute.map(|attribute| llvm!(LLVMGetTypeAttributeValue(attribute)))
    }

    /// Whether nothing writes what one of a function's parameters points to, for as long as it runs.
    pub(crate) fn has_fixed_pointee(self, parameter: usize) -> bool {
        let at = parameter as u32 + 1;
        let has = |name| llvm!(LLVMGetEnumAttributeAtIndex(self, at, kind(name))).is_some();
        has("byval") || has("byref") || has("noalias") && has("readonly")
    }

    /// What a function is promised about a pointer that it takes.
    pub(crate) fn parameter_alignment(self, parameter: usize) -> u64 {
        let attribute =
            llvm!(LLVMGetEnumAttributeAtIndex(self, parameter as u32 + 1, kind("align")));
        attribute.map_or(1, |attribute| llvm!(LLVMGetEnumAttributeValue(attribute)))
    }

    /// What a call promises about a pointer that it passes.
    pub(crate) fn argument_alignment(self, argument: usize) -> u64 {
        let attribute =
            llvm!(LLVMGetCallSiteEnumAttribute(self, argument as u32 + 1, kind("align")));
        attribute.map_or(1, |attribute| llvm!(LLVMGetEnumAttributeValue(attribute)))
    }

    /// For a function or a call.
    pub(crate) fn use_default_convention(self) {
        match self.kind() {
            Kind::Function => llvm!(LLVMSetFunctionCallConv(self, 0)),
            _ => llvm!(LLVMSetInstructionCallConv(self, 0)),
        }
    }

    /// Withdraws a call's promise that it touches none of its caller's allocas.
    pub(crate) fn clear_tail_marker(self) {
        llvm!(LLVMSetTailCall(self, 0));
    }
}
