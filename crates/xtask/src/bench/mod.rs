//! `cargo xtask bench`: polyaspect and its peers in turn, on the same texts. docs/speed.md has the method.

mod sides;

use std::path::PathBuf;

use anyhow::Result;
use xshell::Shell;

use self::sides::{Sides, WORKLOADS};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Native,
    Threads,
    Training,
    Browser,
    Limits,
    /// Training on an NVIDIA card; it runs only when named
    Gpu,
}

#[derive(clap::Args)]
pub struct Options {
    /// The parts to run [default: all but gpu]
    parts: Vec<Part>,
    /// The folder that `polyaspect data fetch` filled
    #[arg(long, value_name = "DIR", default_value = "data")]
    data_dir: PathBuf,
    /// How often each side runs
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,
}

/// The median of some figures, and their range.
fn spread(figures: impl IntoIterator<Item = f64>) -> String {
    let mut sorted = Vec::from_iter(figures);
    sorted.sort_by(f64::total_cmp);
    let [median, low, high] = [sorted.len() / 2, 0, sorted.len() - 1].map(|at| sorted[at]);
    // Three significant digits.
    let digits = (2.0 - median.log10().floor()).max(0.0) as usize;
    format!("{median:.digits$} ({low:.digits$} to {high:.digits$})")
}

/// Prints one row. Each round gives our time and the peer's, which is NaN if it cannot run here.
fn compare(work: &str, workload: &str, rounds: &[[f64; 2]]) {
    if rounds[0][1].is_nan() {
        return;
    }
    let [ours, peer] = [0, 1].map(|side| spread(rounds.iter().map(|times| times[side])));
    println!(
        "| {work} | {workload} | {ours} | {peer} | {} |",
        spread(rounds.iter().map(|[ours, peer]| peer / ours))
    );
}

impl Options {
    fn has(&self, part: Part) -> bool {
        (self.parts.is_empty() && part != Part::Gpu) || self.parts.contains(&part)
    }

    fn repeat<T>(&self, round: impl Fn() -> Result<T>) -> Result<Vec<T>> {
        (0..self.rounds).map(|_| round()).collect()
    }

    fn on_each_workload(&self, work: &str, round: impl Fn(&str) -> Result<[f64; 2]>) -> Result<()> {
        for workload in WORKLOADS {
            compare(work, workload, &self.repeat(|| round(workload))?);
        }
        Ok(())
    }
}

pub fn run(shell: &Shell, options: &Options) -> Result<()> {
    let mut sides = Sides::prepare(shell, &options.data_dir)?;
    println!("| Measure | Figure |\n|---|---|");
    if options.has(Part::Threads) {
        let rounds = options.repeat(|| Ok([sides.encode("short", 1)?, sides.encode("short", 2)?]))?;
        for (side, name) in ["our", "the peer's"].into_iter().enumerate() {
            let gain = spread(rounds.iter().map(|[one, two]| one[side] / two[side]));
            println!("| Gain of {name} encoder from a second thread | {gain} |");
        }
        let whole = |threads| sides.analyze(&sides.file("short", "txt"), threads).map(|usage| usage.seconds);
        println!("| Gain of a whole file | {} |", spread(options.repeat(|| Ok(whole(1)? / whole(2)?))?));
    }
    if options.has(Part::Limits) {
        limits(&sides, options)?;
    }
    if options.has(Part::Browser) {
        sides.serve()?;
        let on_linux = cfg!(target_os = "linux").then_some(("memory", "Peak memory of the page (MB)"));
        let everywhere = [
            ("typing", "Longest task of the page's thread while a review is typed (ms)"),
            ("dispatches", "WebGPU: dispatches of the encoder"),
            ("host", "WebGPU: its time on the host (ms)"),
        ];
        for (figure, title) in on_linux.into_iter().chain(everywhere) {
            println!("| {title} | {} |", spread(options.repeat(|| sides.of_page(figure))?));
        }
    }
    println!("\n| Work | Text | Ours | Peer | Ratio |\n|---|---|---|---|---|");
    if options.has(Part::Native) {
        options.on_each_workload("Encoder, native (s)", |workload| sides.encode(workload, 1))?;
        options.on_each_workload("Whole file, native (s)", |workload| {
            Ok([sides.analyze(&sides.file(workload, "txt"), 1)?.seconds, sides.peer_analyze(workload)?])
        })?;
    }
    if options.has(Part::Browser) {
        for (work, title) in
            [("encode", "Encoder, browser (ms)"), ("analyze", "Whole analysis, browser (ms)")]
        {
            options.on_each_workload(title, |workload| sides.in_browser(work, workload))?;
        }
    }
    for (part, devices) in [(Part::Training, ["cpu", "cpu"]), (Part::Gpu, ["wgpu", "cuda"])] {
        for workload in WORKLOADS.into_iter().filter(|_| options.has(part)) {
            let rounds = options.repeat(|| sides.train(workload, devices))?;
            for (peer, precision) in [(1, "f32"), (2, "bf16")] {
                let title = format!("Training on `{}`, against {precision} (s)", devices[0]);
                compare(
                    &title,
                    workload,
                    &Vec::from_iter(rounds.iter().map(|times| [times[0], times[peer]])),
                );
            }
        }
    }
    Ok(())
}

/// Start-up, growth and memory, on two threads. No two reviews of a file need differ: no answer is cached.
fn limits(sides: &Sides, options: &Options) -> Result<()> {
    println!("| `analyze --text`, start to exit (s) | {} |", spread(options.repeat(|| sides.start_up())?));
    for (count, separator, title) in [
        (1_000, "\n", "1,000 reviews"),
        (10_000, "\n", "10,000 reviews"),
        (100_000, "\n", "100,000 reviews"),
        (1_000, " ", "One review of 1,000 sentences"),
        (10_000, " ", "One review of 10,000 sentences"),
    ] {
        let usage = sides.analyze(&sides.repeated("short", count, separator)?, 2)?;
        println!("| {title} | {:.1} s, {:.0} MB |", usage.seconds, usage.megabytes);
    }
    Ok(())
}
