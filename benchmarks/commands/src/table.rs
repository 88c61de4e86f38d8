//! Gathers each driver's best figure for each case, and writes them as Markdown.

use std::fmt;

pub struct Table {
    drivers: Vec<String>,
    rows: Vec<Row>,
}

struct Row {
    group: String,
    case: String,
    unit: String,
    /// Infinite for a driver that reported none.
    values: Vec<f64>,
}

impl Table {
    pub fn new(drivers: Vec<String>) -> Self {
        Self { drivers, rows: Vec::new() }
    }

    /// Takes a line from a [`crate::meter::Meter`], and ignores what else a driver prints.
    pub fn record(&mut self, column: usize, line: &str) {
        let [group, case, unit, value] = line.split('\t').collect::<Vec<_>>()[..] else { return };
        let index = self.rows.iter().position(|row| row.case == case).unwrap_or_else(|| {
            let values = vec![f64::INFINITY; self.drivers.len()];
            self.rows.push(Row { group: group.into(), case: case.into(), unit: unit.into(), values });
            self.rows.len() - 1
        });
        let best = &mut self.rows[index].values[column];
        *best = best.min(value.parse().unwrap_or(f64::INFINITY));
    }
}

impl Row {
    /// How many times faster the first driver is than the best of the others.
    fn get_speedup(&self) -> Option<f64> {
        let best = self.values[1..].iter().copied().fold(f64::INFINITY, f64::min);
        (self.unit == "s" && best.is_finite()).then(|| best / self.values[0])
    }

    fn format_value(&self, value: f64) -> String {
        let (value, unit) = match &*self.unit {
            _ if value.is_infinite() => return "failed".into(),
            "s" if value < 1e-3 => (value * 1e6, "µs"),
            "s" => (value * 1e3, "ms"),
            unit => (value, unit),
        };
        let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
        format!("{value:.decimals$} {unit}")
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for rows in self.rows.chunk_by(|one, other| one.group == other.group) {
            writeln!(out, "\n| {} | {} | Speed-up |", rows[0].group, self.drivers.join(" | "))?;
            writeln!(out, "|---|{}", "--:|".repeat(self.drivers.len() + 1))?;
            for row in rows {
                let values: Vec<_> = row.values.iter().map(|&value| row.format_value(value)).collect();
                let speed_up = row.get_speedup().map_or(String::new(), |ratio| format!("{ratio:.2}x"));
                writeln!(out, "| {} | {} | {speed_up} |", row.case, values.join(" | "))?;
            }
            let logs: Vec<_> = rows.iter().filter_map(Row::get_speedup).map(f64::ln).collect();
            if logs.len() > 1 {
                let mean = (logs.iter().sum::<f64>() / logs.len() as f64).exp();
                writeln!(out, "| Geometric mean |{} {mean:.2}x |", " |".repeat(self.drivers.len()))?;
            }
        }
        Ok(())
    }
}
