//! Writes the file that `CLOVE_TRACE` names, in the JSON trace event format. It is complete after each event, however
//! the process ends.

use crate::{Activity, Ending, Work, set_recorder};
use miniserde::json::to_string as quote;
use parking_lot::Mutex;

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::sync::{LazyLock, OnceLock};
use std::time::Instant;

const RECORDER_NAME: &str = "timeline";
const FOOTER: &str = "\n]}\n";

static TIMELINE: OnceLock<Mutex<Timeline>> = OnceLock::new();

struct Timeline {
    file: File,
    origin: Instant,
    /// The events of one row must not overlap, so a track has more rows if its own do. Each row has its id, and the end
    /// of its last event.
    tracks: HashMap<String, Vec<(usize, Instant)>>,
    row_count: usize,
}

/// Starts the timeline if the environment asks for one, unless that has been done.
pub fn open_timeline() -> Result<(), String> {
    static RESULT: LazyLock<Result<(), String>> = LazyLock::new(|| {
        let Some(pattern) = std::env::var_os("CLOVE_TRACE").filter(|path| !path.is_empty()) else { return Ok(()) };
        let path =
            pattern.to_str().map_or(pattern.clone(), |text| text.replace("%p", &std::process::id().to_string()).into());
        let describe = |error| format!("cannot write '{}', which CLOVE_TRACE names: {error}", path.display());
        let timeline = File::create(&path).and_then(Timeline::new).map_err(describe)?;
        TIMELINE.get_or_init(|| Mutex::new(timeline));
        set_recorder(RECORDER_NAME, Some(begin_event));
        Ok(())
    });
    RESULT.clone()
}

fn begin_event(activity: &Activity) -> Option<Ending> {
    let (timeline, activity, start) = (TIMELINE.get()?, activity.clone(), Instant::now());
    Some(Box::new(move |error| {
        let end = Instant::now();
        if let Err(cause) = timeline.lock().add_event(activity, start, end, error) {
            set_recorder(RECORDER_NAME, None);
            _ = writeln!(io::stderr(), "Clove stops writing the file that CLOVE_TRACE names: {cause}");
        }
    }))
}

impl Timeline {
    fn new(mut file: File) -> io::Result<Self> {
        let name =
            format!(r#""ph": "M", "name": "process_name", "pid": {}, "args": {{"name": "Clove"}}"#, std::process::id());
        file.write_all(format!("{{\"traceEvents\": [\n{{{name}}}{FOOTER}").as_bytes())?;
        file.stream_position()?;
        Ok(Self { file, origin: Instant::now(), tracks: HashMap::new(), row_count: 0 })
    }

    fn add_event(&mut self, activity: Activity, start: Instant, end: Instant, error: Option<String>) -> io::Result<()> {
        let (track, category, name, mut args) = describe_activity(activity);
        args.extend(error.map(|error| format!(r#", "error": {}"#, quote(&error))));
        let (row, name) = (self.allocate_row(track, start, end)?, quote(&name));
        let [ts, dur] = [start - self.origin, end - start].map(|duration| duration.as_nanos() as f64 / 1e3);
        self.append(row, &format!(r#""ph": "X", "cat": "{category}", "name": {name}, "ts": {ts}, "dur": {dur}"#), &args)
    }

    fn allocate_row(&mut self, track: String, start: Instant, end: Instant) -> io::Result<usize> {
        let rows = self.tracks.entry(track.clone()).or_default();
        if let Some((row, last_end)) = rows.iter_mut().find(|(_, last_end)| *last_end < start) {
            *last_end = end;
            return Ok(*row);
        }
        self.row_count += 1;
        rows.push((self.row_count, end));
        self.append(self.row_count, r#""ph": "M", "name": "thread_name""#, &format!(r#""name": {}"#, quote(&track)))?;
        Ok(self.row_count)
    }

    /// `members` and `args` are the contents of JSON objects.
    fn append(&mut self, row: usize, members: &str, args: &str) -> io::Result<()> {
        let event = format!(r#"{{{members}, "pid": {}, "tid": {row}, "args": {{{args}}}}}"#, std::process::id());
        self.file.seek_relative(-(FOOTER.len() as i64))?;
        self.file.write_all(format!(",\n{event}{FOOTER}").as_bytes())
    }
}

/// Returns the track, the category, the name and the arguments of an event.
fn describe_activity(activity: Activity) -> (String, &'static str, String, String) {
    match activity {
        Activity::Build { device_name, options } => (
            "Builds".into(),
            "build",
            "build".into(),
            format!(r#""device": {}, "options": {}"#, quote(&device_name), quote(&options)),
        ),
        Activity::Compilation { kernel_name, tier } => {
            ("Compilations".into(), "compilation", kernel_name, format!(r#""tier": "{tier}""#))
        }
        Activity::Command { queue_number, device_name, work } => {
            let track = format!("Queue {queue_number} on {device_name}");
            match work {
                Work::Launch { kernel_name, work_item_count } => {
                    (track, "launch", kernel_name, format!(r#""work-items": {work_item_count}"#))
                }
                Work::Transfer { operation, byte_count } => {
                    (track, "transfer", operation.into(), format!(r#""bytes": {byte_count}"#))
                }
            }
        }
    }
}
