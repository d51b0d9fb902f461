//! Finds the callers that the kernel's walk along frame pointers misses.
//!
//! Libraries such as zlib, OpenSSL and libc are often built without frame pointers. So a sample
//! also copies the top of the stack, and those frames are stepped through by their unwind tables.

use tickscope_events::{Address, Tick};

use crate::symbols::FrameRule;

const WORD: u64 = size_of::<u64>() as u64;

/// The top of a thread's stack when it was sampled.
pub(crate) struct StackCopy {
    pub(super) stack_pointer: u64,
    pub(super) frame_pointer: u64,
    pub(super) bytes: Vec<u8>,
}

impl StackCopy {
    fn word(&self, address: u64) -> Option<u64> {
        let offset = usize::try_from(address.checked_sub(self.stack_pointer)?).ok()?;
        Some(u64::from_ne_bytes(
            *self.bytes.get(offset..)?.first_chunk()?,
        ))
    }

    /// Corrects the frames that the kernel found. `rule` is asked about addresses within code.
    pub(super) fn unwind(&self, tick: &mut Tick, mut rule: impl FnMut(u64) -> FrameRule) {
        let Some(&Address(mut pc)) = tick.frames.first() else {
            return;
        };
        let by_kernel = tick.frames.split_off(1);
        let (mut sp, mut fp) = (self.stack_pointer, self.frame_pointer);
        loop {
            let step = match rule(pc) {
                FrameRule::Root => {
                    tick.truncated = false;
                    return;
                }
                // The kernel began its walk at this very frame, and could go further than the copy.
                FrameRule::FramePointer if fp == self.frame_pointer => None,
                FrameRule::FramePointer => fp.checked_add(2 * WORD).zip(self.word(fp)),
                FrameRule::Frameless {
                    size,
                    saved_frame_pointer,
                } => {
                    let caller = sp.saturating_add(size);
                    match saved_frame_pointer.map(|offset| caller.wrapping_add_signed(offset)) {
                        // In an epilogue the tables still name a slot that has been popped.
                        Some(slot) if slot >= sp => self.word(slot).map(|fp| (caller, fp)),
                        _ => Some((caller, fp)),
                    }
                }
            };
            let step = step.filter(|&(caller, _)| caller > sp);
            let Some((caller, return_address @ 1..)) =
                step.and_then(|step| Some((step, self.word(step.0.checked_sub(WORD)?)?)))
            else {
                break;
            };
            tick.frames.push(Address(return_address));
            tick.top_of_stack = None;
            ((sp, fp), pc) = (caller, return_address - 1);
        }
        if fp == self.frame_pointer {
            tick.frames.extend(by_kernel);
        } else {
            tick.truncated = true;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Code below 0x100 keeps the frame pointer, in a frame of two words; code from 0x100 is a leaf
    /// that leaves it alone; code from 0x200 saves it and uses it for other things.
    fn unwound(pc: u64, frame_pointer: u64, words: &[u64]) -> (Vec<u64>, bool) {
        let copy = StackCopy {
            stack_pointer: 0x1000,
            frame_pointer,
            bytes: words.iter().flat_map(|word| word.to_ne_bytes()).collect(),
        };
        let mut tick = Tick {
            frames: [pc, 0x77].map(Address).to_vec(),
            ..Tick::default()
        };
        copy.unwind(&mut tick, |pc| match pc {
            0x50 => FrameRule::Root,
            ..0x100 => FrameRule::FramePointer,
            0x100..0x200 => FrameRule::Frameless {
                size: 8,
                saved_frame_pointer: None,
            },
            _ => FrameRule::Frameless {
                size: 16,
                saved_frame_pointer: Some(-16),
            },
        });
        (
            tick.frames.iter().map(|frame| frame.0).collect(),
            tick.truncated,
        )
    }

    #[test]
    fn the_kernels_chain_is_used_while_the_frame_pointer_is_sound() {
        assert_eq!(unwound(0x10, 0x1008, &[0x21]), (vec![0x10, 0x77], false));
        assert_eq!(
            unwound(0x110, 0x1008, &[0x21]),
            (vec![0x110, 0x21, 0x77], false)
        );
    }

    #[test]
    fn a_reused_frame_pointer_is_restored_and_followed_to_the_root_or_the_cut() {
        let stack = [0x1010, 0x21, 0x1020, 0x51];
        assert_eq!(unwound(0x210, 5, &stack), (vec![0x210, 0x21, 0x51], false));
        assert_eq!(unwound(0x210, 5, &stack[..3]), (vec![0x210, 0x21], true));
    }
}
