//! What has gone wrong before, so that compiling again guesses less and ends the deopts.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tickscope_vm::FunctionInfo;

use crate::graph::Reason;

/// A function's serial, and an offset in it.
type Place = (u32, u32);

/// A function's failures follow it wherever it is inlined.
#[derive(Clone, Default)]
pub(super) struct FailedSites(Rc<RefCell<FxHashMap<Place, FailedSite>>>);

#[derive(Default)]
struct FailedSite {
    guesses: u32,
    /// The id of the newest code when the last guess failed.
    newest_code: u32,
}

impl FailedSites {
    /// Code from before a site's last failure holds the same guess, which counts only once.
    pub(super) fn count(&self, place: Place, code: u32, newest_code: u32) {
        let mut sites = self.0.borrow_mut();
        let site = sites.entry(place).or_default();
        if code > site.newest_code {
            site.guesses += 1;
            site.newest_code = newest_code;
        }
    }

    fn at(&self, place: Place) -> u32 {
        self.0.borrow().get(&place).map_or(0, |site| site.guesses)
    }
}

/// The record of one function.
#[derive(Clone)]
pub(crate) struct Failures {
    sites: FailedSites,
    /// How often it has lost its code: in all, to new shapes, and to code that had never run.
    pub(super) total: u32,
    shapes: u32,
    omissions: u32,
    has_lost_precision: bool,
}

impl Failures {
    const MOST_OMISSIONS: u32 = 3;

    /// Without any feedback, leaving out what has not run would leave out everything.
    pub(super) fn new(sites: FailedSites, has_feedback: bool) -> Self {
        Self {
            sites,
            total: 0,
            shapes: 0,
            has_lost_precision: false,
            omissions: if has_feedback {
                0
            } else {
                Self::MOST_OMISSIONS
            },
        }
    }

    pub(crate) fn at(&self, info: FunctionInfo, offset: u32) -> u32 {
        self.sites.at((info.serial(), offset))
    }

    pub(super) fn count(&mut self, reason: Reason) {
        self.total += 1;
        self.shapes += u32::from(reason == Reason::WrongShape);
        self.has_lost_precision |= reason == Reason::LostPrecision;
        self.omissions += u32::from(reason == Reason::NeverRan);
    }

    pub(crate) fn may_omit_code(&self) -> bool {
        self.omissions < Self::MOST_OMISSIONS
    }

    /// Where one unsigned integer has been large, the others will be, each with a deopt of its own.
    pub(crate) fn has_lost_precision(&self) -> bool {
        self.has_lost_precision
    }

    pub(crate) fn are_shapes_unsettled(&self) -> bool {
        self.shapes >= 2
    }

    /// How many exits the next code may take before it is thrown away. An exit costs about a
    /// microsecond, and compiling again thousands.
    pub(super) fn tolerance(&self) -> u32 {
        if self.total == 0 {
            0
        } else {
            8 << self.total.min(5)
        }
    }
}
