//! The devices' work in Chrome's Trace Event format, which Perfetto opens.

use std::time::Instant;

use serde_json::{Value, json};

use super::Findings;
use crate::disk::{Device, WorkSpan};

/// The trace, as JSON. Each run is a process, and each device a thread. The disk has a thread for each concurrent job.
pub fn trace(findings: &Findings) -> String {
    let mut events: Vec<Value> = Vec::new();
    let epoch = findings.runs.iter().flat_map(|run| run.spans.iter()).map(|span| span.start).min();
    let micros = |at: Instant| epoch.map_or(0.0, |epoch| (at - epoch).as_nanos() as f64 / 1e3);
    for (pid, run) in (1..).zip(&findings.runs) {
        events.push(json!({"ph": "M", "pid": pid, "name": "process_name", "args": {"name": run.title()}}));
        let mut spans: Vec<&WorkSpan> = run.spans.iter().collect();
        spans.sort_by_key(|span| (span.device, span.start));
        let mut lanes: Vec<(Device, Instant)> = Vec::new();
        for span in spans {
            let free = lanes.iter().position(|&(device, until)| device == span.device && until <= span.start);
            let lane = free.unwrap_or_else(|| {
                lanes.push((span.device, span.end));
                let (tid, name) = (lanes.len() + 1000 * pid, span.device.name());
                events.push(json!({"ph": "M", "pid": pid, "tid": tid, "name": "thread_name", "args": {"name": name}}));
                lanes.len() - 1
            });
            lanes[lane].1 = span.end;
            let subject = match span.work {
                "read" | "trace" => "art",
                "cue" | "draw" => "frame",
                _ => "plane",
            };
            events.push(json!({
                "ph": "X", "pid": pid, "tid": lane + 1 + 1000 * pid, "name": span.work, "cat": span.device.name(),
                "ts": micros(span.start), "dur": (span.end - span.start).as_nanos() as f64 / 1e3, "args": {subject: span.number},
            }));
        }
    }
    json!({"traceEvents": events, "displayTimeUnit": "ms"}).to_string() + "\n"
}
