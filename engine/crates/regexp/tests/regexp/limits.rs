use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use tickscope_regexp::{MatchError, Matcher, Subject, SyntaxError, Tiering};

use crate::support::{TIERS, find, regex, utf16};

#[test]
fn endless_searches_can_be_interrupted() {
    let text = "a".repeat(80);
    for pattern in ["(a+)+b", "(?:a|aa)*b", r"(?:(?:(?=\B|\b|a)a?){60}){60}b"] {
        for tiering in TIERS {
            let interrupt = AtomicBool::new(false);
            thread::scope(|scope| {
                scope.spawn(|| {
                    thread::sleep(Duration::from_millis(5));
                    interrupt.store(true, Ordering::Relaxed);
                });
                let (regex, mut matcher) = (regex(pattern, "").unwrap(), Matcher::new(tiering));
                let result = matcher.find(&regex, Subject::Latin1(text.as_bytes()), 0, &interrupt);
                assert_eq!(result, Err(MatchError::Interrupted), "/{pattern}/");
            });
        }
    }
}

#[test]
fn the_backtrack_stack_is_bounded_and_recovers() {
    let hungry = regex("(?:()()()()|a){4000000000}", "").unwrap();
    for tiering in TIERS {
        let mut matcher = Matcher::new(tiering);
        let result = matcher.find(&hungry, Subject::Latin1(b""), 0, &AtomicBool::new(false));
        assert_eq!(result, Err(MatchError::StackExhausted));
        assert!(find(&mut matcher, &regex("a|b", "").unwrap(), &utf16("b"), 0).is_some());
    }
}

#[test]
fn nesting_and_groups_are_limited() {
    let nested = |depth| "(".repeat(depth) + "a" + &")?".repeat(depth);
    let mut matcher = Matcher::new(Tiering::WhenHot);
    let groups = find(
        &mut matcher,
        &regex(&nested(400), "").unwrap(),
        &utf16("a"),
        0,
    );
    assert_eq!(groups, Some(vec![Some(0..1); 401]));
    assert_eq!(regex(&nested(401), "").err(), Some(SyntaxError::TooDeep));
    assert_eq!(
        regex(&"[".repeat(100_000), "v").err(),
        Some(SyntaxError::TooDeep)
    );
    assert_eq!(
        regex(&"()".repeat(40_000), "").err(),
        Some(SyntaxError::TooManyCaptures)
    );
}
