//! Sets up both sides of the benchmark, and runs each as a process of its own.

use std::{
    env::consts::EXE_SUFFIX,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use polyaspect_serve::Server;
use wait4::Wait4;
use xshell::{Cmd, Shell, cmd};

use crate::{
    site,
    tools::{self, Profile, WasmProfile},
};

pub const WORKLOADS: [&str; 3] = ["short", "long", "chinese"];

/// These variables make glibc keep the peers' freed memory, as our allocator does.
const KEEP_MEMORY: [(&str, &str); 2] =
    [("MALLOC_MMAP_THRESHOLD_", "33554432"), ("MALLOC_TRIM_THRESHOLD_", "4000000000")];

pub struct Usage {
    pub seconds: f64,
    pub megabytes: f64,
}

pub struct Sides<'a> {
    shell: &'a Shell,
    folder: PathBuf,
    command: PathBuf,
    ours: PathBuf,
    python: PathBuf,
    /// The site's address, and the graph that onnxruntime-web runs fastest.
    browser: Option<(String, String)>,
}

fn figure(command: Cmd) -> Result<f64> {
    Ok(command.read()?.parse()?)
}

fn measure(command: Cmd) -> Result<Usage> {
    let name = command.to_string();
    let start = Instant::now();
    let finished = Command::from(command).stdout(Stdio::null()).spawn()?.wait4()?;
    ensure!(finished.status.success(), "{name} failed");
    Ok(Usage { seconds: start.elapsed().as_secs_f64(), megabytes: finished.rusage.maxrss as f64 / 1e6 })
}

impl<'a> Sides<'a> {
    pub fn prepare(shell: &'a Shell, corpora: &Path) -> Result<Self> {
        ensure!(shell.path_exists(corpora), "there is no {}: run `polyaspect data fetch`", corpora.display());
        let command = tools::build_command(shell, Profile::Dev)?;
        tools::cargo(shell, "build").args(["--example", "bench"]).run()?;
        let ours = command.with_file_name(format!("examples/bench{EXE_SUFFIX}"));
        let folder = tools::target_dir(shell).join("bench");
        let python = folder.join(if cfg!(windows) { "python/Scripts/python" } else { "python/bin/python" });
        if !shell.path_exists(folder.join("python")) {
            cmd!(shell, "python3 -m venv {folder}/python").run()?;
        }
        cmd!(shell, "{python} -m pip install --quiet --requirement crates/xtask/bench/requirements.txt")
            .run()?;
        cmd!(shell, "{ours} prepare {corpora} {folder}").run()?;

        let sides = Self { shell, folder, command, ours, python, browser: None };
        if !shell.path_exists(sides.file(WORKLOADS[2], "best")) {
            sides.peer("export.py").arg(&sides.folder).run()?;
            for workload in WORKLOADS {
                sides.onnx_runtime("tune", workload, 1).run()?;
            }
        }
        Ok(sides)
    }

    /// Builds and serves the site. Memory must be measured before this, because a child's peak starts
    /// at its parent's, and the site makes that large.
    pub fn serve(&mut self) -> Result<()> {
        let shell = self.shell;
        tools::node_packages(shell)?;
        let runtime = ["ort.wasm.bundle.min.mjs", "ort-wasm-simd-threaded.wasm"]
            .map(|name| Path::new("node_modules/onnxruntime-web/dist").join(name));
        let prepared = shell.read_dir(&self.folder)?.into_iter().filter(|path| path.is_file());
        let mut site = site::build(shell, WasmProfile::Optimised)?;
        let mut graphs = Vec::new();
        for path in prepared.chain(runtime).chain(["crates/xtask/bench/in_browser.js".into()]) {
            let name = path.file_name().context("a file has a name")?.to_string_lossy();
            if name.ends_with(".onnx") {
                graphs.push(name.to_string());
            }
            site.insert(format!("bench/{name}"), shell.read_binary_file(&path)?);
        }
        let server = Server::listen(0)?;
        let url = server.url();
        thread::spawn(move || server.serve(&site));

        let mut times = Vec::new();
        for graph in graphs {
            times.push((self.chromium(&url, &[&graph, "encode", "short"])?, graph));
        }
        let (_, fastest) =
            times.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).context("no graph was exported")?;
        self.browser = Some((url, fastest));
        Ok(())
    }

    pub fn file(&self, workload: &str, extension: &str) -> PathBuf {
        self.folder.join(workload).with_extension(extension)
    }

    /// A file of `count` of a workload's texts.
    pub fn repeated(&self, workload: &str, count: usize, separator: &str) -> Result<PathBuf> {
        let texts = self.shell.read_file(self.file(workload, "txt"))?;
        let path = self.file("repeated", "txt");
        self.shell.write_file(&path, Vec::from_iter(texts.lines().cycle().take(count)).join(separator))?;
        Ok(path)
    }

    fn peer(&self, script: &str) -> Cmd<'a> {
        let quiet = [("HF_HUB_DISABLE_PROGRESS_BARS", "1"), ("TRANSFORMERS_VERBOSITY", "error")];
        self.shell.cmd(&self.python).arg(format!("crates/xtask/bench/{script}")).envs(KEEP_MEMORY).envs(quiet)
    }

    fn onnx_runtime(&self, work: &str, workload: &str, threads: usize) -> Cmd<'a> {
        let threads = threads.to_string();
        let command = self.peer("onnx_runtime.py").arg(work).arg(self.file(workload, "json"));
        command.arg(&threads).env("RAYON_NUM_THREADS", threads)
    }

    fn ours(&self, work: &str, workload: &str, threads: usize) -> Cmd<'a> {
        let command = self.shell.cmd(&self.ours).arg(work).arg(self.file(workload, "json"));
        command.env("RAYON_NUM_THREADS", threads.to_string())
    }

    fn chromium(&self, url: &str, job: &[&str]) -> Result<f64> {
        let chromium = tools::chromium().context("no Chromium on the PATH: set CHROMIUM to its program")?;
        figure(
            cmd!(self.shell, "node crates/xtask/bench/browser.js {url} {job...}").env("CHROMIUM", chromium),
        )
    }

    /// Our seconds and ONNX Runtime's.
    pub fn encode(&self, workload: &str, threads: usize) -> Result<[f64; 2]> {
        Ok([
            figure(self.ours("encode", workload, threads))?,
            figure(self.onnx_runtime("encode", workload, threads))?,
        ])
    }

    pub fn analyze(&self, file: &Path, threads: usize) -> Result<Usage> {
        measure(self.shell.cmd(&self.command).arg("analyze").arg(file).arg(format!("--threads={threads}")))
    }

    pub fn peer_analyze(&self, workload: &str) -> Result<f64> {
        Ok(measure(self.onnx_runtime("analyze", workload, 1))?.seconds)
    }

    pub fn start_up(&self) -> Result<f64> {
        let text = "La paella estaba deliciosa, pero el camarero fue grosero.";
        Ok(measure(self.shell.cmd(&self.command).args(["analyze", "--text", text]))?.seconds)
    }

    /// Our seconds, and PyTorch's in f32 and in bf16. `devices` names ours and PyTorch's.
    pub fn train(&self, workload: &str, [ours, peer]: [&str; 2]) -> Result<[f64; 3]> {
        let file = self.file(workload, "json");
        let pytorch = |precision| figure(self.peer("pytorch.py").arg(precision).arg(&file).arg(peer));
        Ok([figure(self.ours("train", workload, 1).arg(ours))?, pytorch("f32")?, pytorch("bf16")?])
    }

    /// Our milliseconds and onnxruntime-web's.
    pub fn in_browser(&self, work: &str, workload: &str) -> Result<[f64; 2]> {
        let (url, graph) = self.browser.as_ref().context("the site is not served")?;
        Ok([
            1e3 * self.chromium(url, &["ours", work, workload])?,
            1e3 * self.chromium(url, &[graph, work, workload])?,
        ])
    }

    /// One of browser.js's figures that have no peer.
    pub fn of_page(&self, figure: &str) -> Result<f64> {
        self.chromium(&self.browser.as_ref().context("the site is not served")?.0, &[figure])
    }
}
