//! What a stage shows while it trains: a progress bar, a log of metrics in JSON Lines, and its curves.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    time::Instant,
};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use polyaspect_model::loss::Metrics;
use serde_json::json;

use super::{curves, stage::Check};
use crate::{error::Result, files, train::run::log_path};

/// The log has a line of mean training figures after this many steps, and before each check.
const STEPS_PER_LINE: usize = 10;

pub struct Reporter {
    stage: &'static str,
    out: PathBuf,
    bar: ProgressBar,
    started: Instant,
    first_step: usize,
    total_steps: usize,
    unlogged: BTreeMap<&'static str, Vec<f64>>,
}

impl Reporter {
    pub fn new(stage: &'static str, out: &Path, first_step: usize, total_steps: usize) -> Self {
        let style = ProgressStyle::with_template("{prefix} {wide_bar} {pos}/{len}, {msg}")
            .expect("the template is valid");
        let bar = ProgressBar::new(total_steps as u64)
            .with_style(style)
            .with_prefix(stage)
            .with_position(first_step as u64);
        Self {
            stage,
            out: out.into(),
            bar,
            started: Instant::now(),
            first_step,
            total_steps,
            unlogged: BTreeMap::new(),
        }
    }

    /// Writes the whole log. Its lines live in the checkpoint, so a resumed run repeats none.
    pub fn write(&self, log: &[String]) -> Result<()> {
        files::write_bytes(&log_path(&self.out, self.stage), log.concat().as_bytes())
    }

    pub fn step(
        &mut self,
        log: &mut Vec<String>,
        step: usize,
        metrics: Metrics,
        is_check: bool,
    ) -> Result<()> {
        self.bar.set_position(step as u64);
        self.bar.set_message(format!("loss {:.3}, {} left", metrics["loss"], self.time_left(step)));
        for (name, value) in metrics {
            self.unlogged.entry(name).or_default().push(value);
        }
        if !is_check && !step.is_multiple_of(STEPS_PER_LINE) {
            return Ok(());
        }
        let mean = |(name, values): (_, Vec<f64>)| (name, values.iter().sum::<f64>() / values.len() as f64);
        let means: Metrics = std::mem::take(&mut self.unlogged).into_iter().map(mean).collect();
        log.push(format!("{}\n", json!({"step": step, "train": means})));
        self.write(log)
    }

    pub fn check(&self, log: &mut Vec<String>, step: usize, check: &Check) -> Result<()> {
        let figures: Vec<_> =
            check.metrics.iter().map(|(name, value)| format!("{name} {value:.2}")).collect();
        let line = format!(
            "{} {step}/{}, {} left: {}",
            self.stage,
            self.total_steps,
            self.time_left(step),
            figures.join(", ")
        );
        self.bar.suspend(|| eprintln!("{line}"));
        log.push(format!("{}\n", json!({"step": step, "development": check.metrics, "score": check.score})));
        self.write(log)?;
        curves::write(&self.out)
    }

    fn time_left(&self, step: usize) -> HumanDuration {
        HumanDuration(
            self.started
                .elapsed()
                .mul_f64((self.total_steps - step) as f64 / (step - self.first_step) as f64),
        )
    }
}

impl Drop for Reporter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
