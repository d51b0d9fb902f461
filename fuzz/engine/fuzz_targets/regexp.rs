//! A pattern and a subject. The interpreter and machine code must agree, at both widths.
//!
//! The input is the flags, the pattern and the subject, with a zero byte between them.
#![no_main]

use std::cell::RefCell;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tickscope_regexp::{Matcher, Regex, Subject, Tiering};

/// Backtracking may rightly take for ever, so a search is stopped. One that then goes on is a hang.
const PATIENCE: Duration = Duration::from_millis(10);
static INTERRUPT: AtomicBool = AtomicBool::new(false);
static WATCHDOG: Once = Once::new();

thread_local! {
    static MATCHER: RefCell<Matcher> = RefCell::new(Matcher::new(Tiering::InterpretOnly));
}

/// Reads UTF-8. Any other byte is a Latin-1 character or, from 0xf8 on, a lone surrogate.
fn units(bytes: &[u8]) -> Vec<u16> {
    let stray = |&byte: &u8| match byte {
        0xf8..=0xfb => 0xd83d,
        0xfc.. => 0xde00,
        _ => u16::from(byte),
    };
    let chunks = bytes.utf8_chunks();
    chunks
        .flat_map(|chunk| {
            chunk
                .valid()
                .encode_utf16()
                .chain(chunk.invalid().iter().map(stray))
        })
        .collect()
}

fn compare(matcher: &mut Matcher, regex: &Regex, text: &[u16], from: usize) {
    let latin1: Result<Vec<u8>, _> = text.iter().map(|&unit| unit.try_into()).collect();
    let subjects = [
        Some(Subject::Utf16(text)),
        latin1.as_deref().ok().map(Subject::Latin1),
    ];
    let mut first = None;
    for subject in subjects.into_iter().flatten() {
        for tiering in [Tiering::InterpretOnly, Tiering::Immediately] {
            matcher.tiering = tiering;
            INTERRUPT.store(false, Ordering::Relaxed);
            let Ok(found) = matcher.find(regex, subject, from, &INTERRUPT) else {
                return;
            };
            let groups: Option<Vec<_>> = found.map(|captures| {
                (0..captures.count())
                    .map(|group| captures.get(group))
                    .collect()
            });
            for range in groups.iter().flatten().flatten() {
                assert!(
                    range.start <= range.end && range.end <= text.len(),
                    "{range:?}"
                );
            }
            assert_eq!(
                *first.get_or_insert(groups.clone()),
                groups,
                "{tiering:?} from {from}"
            );
        }
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    WATCHDOG.call_once(|| {
        std::thread::spawn(|| {
            loop {
                std::thread::sleep(PATIENCE);
                INTERRUPT.store(true, Ordering::Relaxed);
            }
        });
    });
    let mut parts = input.splitn(3, |&byte| byte == 0);
    let [flags, pattern, text] = [(); 3].map(|()| parts.next().unwrap_or_default());
    let regex = String::from_utf8_lossy(flags)
        .parse()
        .and_then(|flags| Regex::new(&units(pattern), flags));
    if let Ok(regex) = regex {
        let text = units(text);
        for from in [0, text.len() / 2] {
            MATCHER.with_borrow_mut(|matcher| compare(matcher, &regex, &text, from));
        }
    }
});
