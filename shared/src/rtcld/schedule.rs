//! The two phases of section 3.4: RATS keeps every word until the development loss levels off.

use serde::{Deserialize, Serialize};

/// A phase of training.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Every word is kept, and RATS does not train.
    WarmUp,
    /// RATS samples masks, and trains together with the rest.
    Joint,
}

/// When the warm-up ends.
#[derive(Clone, Copy, Debug)]
pub struct WarmUp {
    /// It ends once the development loss falls by less than this share between two checks.
    pub tolerance: f64,
    /// It ends at the latest after this share of the steps, so that a short run leaves RATS time to learn.
    pub limit: f64,
}

/// Where a run stands between the two phases. A checkpoint stores it.
#[derive(Default, Serialize, Deserialize)]
pub struct Schedule {
    rats_is_on: bool,
    last_loss: Option<f64>,
}

impl Schedule {
    /// The phase of the next step.
    pub fn phase(&self) -> Phase {
        if self.rats_is_on { Phase::Joint } else { Phase::WarmUp }
    }

    /// Takes in the development loss of a check, at which `progress` is the share of the steps taken.
    pub fn advance(&mut self, loss: f64, progress: f64, warm_up: WarmUp) {
        let has_levelled_off = self.last_loss.is_some_and(|last| loss > last * (1.0 - warm_up.tolerance));
        self.rats_is_on |= has_levelled_off || progress >= warm_up.limit;
        self.last_loss = Some(loss);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rats_starts_when_the_loss_levels_off_or_time_is_up_and_then_stays_on() {
        let is_on_after_each_check = |limit| {
            let mut schedule = Schedule::default();
            [(1.0, 0.1), (0.8, 0.2), (0.79, 0.3), (0.5, 0.4)].map(|(loss, progress)| {
                schedule.advance(loss, progress, WarmUp { tolerance: 0.05, limit });
                schedule.phase() == Phase::Joint
            })
        };
        assert_eq!(is_on_after_each_check(1.0), [false, false, true, true]);
        assert_eq!(is_on_after_each_check(0.2), [false, true, true, true]);
    }
}
