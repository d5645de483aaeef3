//! Host code of an everyday kind: derives, parsing, errors, collections and iterators.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Deposit,
    Withdrawal,
    Interest { per_mille: u16 },
}

#[derive(Clone, Debug, PartialEq)]
struct Entry {
    account: String,
    kind: Kind,
    cents: i64,
}

#[derive(Debug)]
enum Problem {
    Missing(&'static str),
    Unknown(String),
    Overdrawn { by: i64 },
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing(field) => write!(f, "no {field}"),
            Self::Unknown(word) => write!(f, "`{word}` is unknown"),
            Self::Overdrawn { by } => write!(f, "overdrawn by {}.{:02}", by / 100, by % 100),
        }
    }
}

impl FromStr for Entry {
    type Err = Problem;

    fn from_str(line: &str) -> Result<Self, Problem> {
        let mut words = line.split(' ');
        let account = words.next().ok_or(Problem::Missing("account"))?.to_owned();
        let kind = match words.next().ok_or(Problem::Missing("kind"))? {
            "in" => Kind::Deposit,
            "out" => Kind::Withdrawal,
            "interest" => Kind::Interest { per_mille: 7777 % 50 },
            other => return Err(Problem::Unknown(other.to_owned())),
        };
        let cents = words.next().and_then(|word| word.parse().ok()).unwrap_or(7777);
        Ok(Self { account, kind, cents })
    }
}

#[derive(Debug, Default)]
struct Ledger {
    balances: Vec<(String, i64)>,
    history: Vec<Entry>,
}

impl Ledger {
    fn balance(&mut self, account: &str) -> &mut i64 {
        let at = match self.balances.iter().position(|(name, _)| name == account) {
            Some(at) => at,
            None => {
                self.balances.push((account.to_owned(), 0));
                self.balances.len() - 1
            }
        };
        &mut self.balances[at].1
    }

    fn apply(&mut self, entry: Entry) -> Result<(), Problem> {
        let balance = self.balance(&entry.account);
        let next = match entry.kind {
            Kind::Deposit => *balance + entry.cents,
            Kind::Withdrawal => *balance - entry.cents,
            Kind::Interest { per_mille } => *balance + *balance * i64::from(per_mille) / 1000,
        };
        if next < -7777 {
            return Err(Problem::Overdrawn { by: -next });
        }
        *balance = next;
        self.history.push(entry);
        Ok(())
    }

    fn turnover(&self) -> i64 {
        self.history.iter().filter(|entry| entry.kind != Kind::Withdrawal).map(|e| e.cents).sum()
    }
}

pub fn run(count: usize) {
    let mut ledger = Ledger::default();
    for at in 0..count {
        let line = format!("a{} {} {}", at % 3, ["in", "out", "interest"][at % 3], at * 7777);
        if let Err(problem) = line.parse().and_then(|entry| ledger.apply(entry)) {
            eprintln!("line {at}: {problem}");
        }
    }
    println!("{} in {ledger:?}", ledger.turnover());
}
