//! The test case reducer. A template marks each reducible part with a simpler replacement: `«replacement¦part»`.

use std::time::{Duration, Instant};

const REDUCTION_TIMEOUT: Duration = Duration::from_secs(60);

pub fn mark_reducible(part: &str, replacement: &str) -> String {
    format!("«{replacement}¦{part}»")
}

/// Returns the indented source with no part replaced.
pub fn render_template(template: &str) -> String {
    let parts = template.split('«').map(|piece| piece.split_once('¦').map_or(piece, |(_, part)| part));
    let (mut source, mut depth) = (String::new(), 0);
    for line in parts.collect::<String>().replace('»', "").lines().filter(|line| !line.is_empty()) {
        depth -= usize::from(line.starts_with('}'));
        source += &format!("{}{line}\n", "    ".repeat(depth));
        depth += usize::from(line.ends_with('{'));
    }
    source
}

/// Replaces parts for as long as the source `still_fails`.
pub fn reduce_template(template: &str, mut still_fails: impl FnMut(&str) -> bool) {
    let (mut template, start) = (template.to_owned(), Instant::now());
    // Statements, whose replacements are empty, are removed last first, as they use what earlier ones declare.
    for opening in ["«¦", "«", "«¦"] {
        let mut next = if opening == "«" { template.find(opening) } else { template.rfind(opening) };
        while let Some(index) = next.filter(|_| start.elapsed() < REDUCTION_TIMEOUT) {
            let smaller = replace_part(&template, index);
            let is_better = still_fails(&render_template(&smaller));
            if is_better {
                template = smaller;
            }
            let after = if is_better { index } else { index + opening.len() };
            next = match opening {
                "«" => template[after..].find(opening).map(|found| after + found),
                _ => template[..index].rfind(opening),
            };
        }
    }
}

fn replace_part(template: &str, index: usize) -> String {
    let (replacement, rest) =
        template[index + '«'.len_utf8()..].split_once('¦').expect("a part follows its replacement");
    let mut depth = 1;
    let closes = |character| {
        depth += i32::from(character == '«') - i32::from(character == '»');
        depth == 0
    };
    [&template[..index], replacement, rest.split_once(closes).expect("the marks are in pairs").1].concat()
}
