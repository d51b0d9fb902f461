//! The options that narrow a profile, which `view`, `report` and `export` share.

use std::time::Duration;

use anyhow::{Context, bail, ensure};
use tickscope_tick_processor::profile::{FunctionId, Nanos, ThreadId};
use tickscope_tick_processor::text::{duration, printable};
use tickscope_tick_processor::{Filter, Profile, Selection};

/// How many candidates a message lists.
const LISTED: usize = 10;

#[derive(Debug, Default, clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct FilterArgs {
    /// Only threads with this process id, or with this text in their label; can be repeated
    #[arg(long, value_name = "TEXT")]
    pub thread: Vec<String>,

    /// Only samples from this time on, such as 1.5s or 200ms
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    pub from: Option<Duration>,

    /// Only samples before this time
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    pub to: Option<Duration>,

    /// Only your own code; other code's time goes to the function of yours that called it
    #[arg(long)]
    pub mine: bool,

    /// Only samples inside this function: NAME, or NAME@FILE[:LINE[:COLUMN]] if several share it
    #[arg(long, value_name = "FUNCTION")]
    pub focus: Option<String>,
}

impl FilterArgs {
    /// What the options mean for a profile. One that matches nothing is an error.
    pub fn resolve(&self, profile: &Profile) -> anyhow::Result<Filter> {
        let focus = self.focus.as_deref();
        Ok(Filter {
            threads: self.threads(profile)?,
            range: self.range(profile)?,
            own_code: self.mine,
            focus: focus.map(|name| function(profile, name)).transpose()?,
        })
    }

    fn threads(&self, profile: &Profile) -> anyhow::Result<Option<Vec<ThreadId>>> {
        let mut chosen = Vec::new();
        for text in &self.thread {
            let (threads, id) = (&profile.threads, text.parse::<u32>().ok());
            let has_id =
                |t: &ThreadId| id.is_some() && [threads[*t].pid, threads[*t].tid].contains(&id);
            let has_name = |t: &ThreadId| threads[*t].name == *text;
            let has_text = |t: &ThreadId| threads[*t].label().contains(text);
            // `main` means the main threads, not every thread of `node main.js`.
            let tests: [&dyn Fn(&ThreadId) -> bool; 3] = [&has_id, &has_name, &has_text];
            let mut matches = tests
                .iter()
                .map(|test| Vec::from_iter(threads.ids().filter(test)));
            let found = matches.find(|found| !found.is_empty());
            chosen.extend(found.with_context(|| {
                let labels = list(threads.values().map(|thread| thread.label()));
                format!("no thread matches {text:?}; the threads are:{labels}")
            })?);
        }
        Ok((!chosen.is_empty()).then_some(chosen))
    }

    fn range(&self, profile: &Profile) -> anyhow::Result<Option<std::ops::Range<Nanos>>> {
        if self.from.is_none() && self.to.is_none() {
            return Ok(None);
        }
        ensure!(
            profile.meta.timed,
            "--from and --to need samples with times, and this profile's have none"
        );
        let nanos = |time: Duration| Nanos::try_from(time.as_nanos()).unwrap_or(Nanos::MAX);
        let range = self.from.map_or(0, nanos)..self.to.map_or(Nanos::MAX, nanos);
        ensure!(!range.is_empty(), "--to must be later than --from");
        if let Some(end) = profile.meta.duration.filter(|&end| end < range.start) {
            bail!(
                "--from is past the profile's end, at {}",
                duration(end as f64)
            );
        }
        Ok(Some(range))
    }
}

/// The one sampled function that `--focus` names.
fn function(profile: &Profile, wanted: &str) -> anyhow::Result<FunctionId> {
    let place = |id: FunctionId| {
        let function = &profile.functions[id];
        let numbers = [function.line, function.column].into_iter().flatten();
        let path = profile.script_of(id).map_or("", |script| &script.path);
        numbers.fold(format!("/{path}"), |place, n| format!("{place}:{n}"))
    };
    let is_wanted = |&id: &FunctionId| match wanted.strip_prefix(&*profile.functions[id].name) {
        Some("") => true,
        Some(rest) => rest
            .strip_prefix('@')
            .is_some_and(|at| format!("{}:", place(id)).contains(&format!("/{at}:"))),
        None => false,
    };
    let rows = Selection::all(profile).functions(profile);
    let matches: Vec<_> = rows
        .iter()
        .map(|row| row.function)
        .filter(is_wanted)
        .collect();
    match matches[..] {
        [] => bail!("no sampled function is called {wanted:?}; `tickscope report` lists them"),
        [only] => Ok(only),
        _ => {
            let name =
                |&id: &FunctionId| format!("{}@{}", profile.functions[id].name, &place(id)[1..]);
            let names = list(matches.iter().map(name));
            bail!("several functions are called {wanted:?}; give one of:{names}")
        }
    }
}

fn list(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(LISTED);
    let lines = items.take(LISTED).map(|item| printable(&item).into_owned());
    let lines = lines.chain((more > 0).then(|| format!("and {more} more")));
    lines.map(|line| format!("\n  {line}")).collect()
}
