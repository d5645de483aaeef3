//! The arguments in which a collective's members must agree. They are compared when the members next meet.

use std::ops;

use crate::kernel::checks::Argument;
use crate::kernel::intrinsics::Site;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Claim {
    pub(super) site: Site,
    pub(super) name: &'static str,
    pub(super) argument: Argument,
}

/// Two work-items by their ranks, and what each passed. The second may have made no such call.
pub(super) struct Dissent {
    pub(super) first: (usize, Claim),
    pub(super) second: (usize, Option<Argument>),
}

/// What each work-item has passed since the last meeting of one kind.
pub(super) struct Claims {
    by_rank: Vec<Vec<Claim>>,
    count: usize,
}

impl Claims {
    pub(super) fn new(group_size: usize) -> Self {
        Self { by_rank: vec![Vec::new(); group_size], count: 0 }
    }

    pub(super) fn add(&mut self, rank: usize, claim: Claim) {
        self.by_rank[rank].push(claim);
        self.count += 1;
    }

    /// Compares those of the members, and forgets them.
    #[inline]
    pub(super) fn settle(&mut self, members: ops::Range<usize>) -> Result<(), Dissent> {
        if self.count == 0 {
            return Ok(());
        }
        let most = members.clone().rev().max_by_key(|&rank| self.by_rank[rank].len()).unwrap_or(0);
        for rank in members.clone() {
            for (at, &claim) in self.by_rank[most].iter().enumerate() {
                let own = self.by_rank[rank].get(at).filter(|own| own.site == claim.site);
                if own != Some(&claim) {
                    return Err(Dissent {
                        first: (most, claim),
                        second: (rank, own.map(|it| it.argument)),
                    });
                }
            }
        }
        self.count -=
            self.by_rank[members].iter_mut().map(|claims| claims.drain(..).len()).sum::<usize>();
        Ok(())
    }
}
