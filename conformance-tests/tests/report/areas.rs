//! A suite whose results are known. By name alone, the project's own area would come first.

mod barriers {
    use macro_rules_attribute::apply;
    use sycl::prelude::*;

    use crate::harness::{Outcome, case};

    #[apply(case)]
    fn panics(_: &Queue) -> Outcome {
        panic!("as \"planned\"")
    }

    #[apply(case)]
    fn returns_an_error(queue: &Queue) -> Outcome {
        queue.copy(&Buffer::from([0, 0]), &Buffer::from([0]))?;
        Ok(())
    }
}

mod queue {
    use macro_rules_attribute::apply;
    use sycl::prelude::*;

    use crate::harness::{Outcome, Stop, case};

    #[apply(case)]
    fn prints(_: &Queue) -> Outcome {
        println!("a test's own output");
        Ok(())
    }

    #[apply(case)]
    fn skips(_: &Queue) -> Outcome {
        Err(Stop::Skipped("no such aspect"))
    }
}
