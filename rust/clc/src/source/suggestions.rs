//! Spelling suggestions for names that are not declared.

/// Comparing two names takes the product of their lengths.
const MAX_NAME_LENGTH: usize = 64;

/// Returns the end of an error message that names the closest candidate, or nothing if none is close.
pub fn suggest_name<T: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = T>) -> String {
    let (max_distance, lowercase) = (if name.len() < 3 { 0 } else { (name.len() / 3).min(3) }, name.to_lowercase());
    let rank = |candidate: T| {
        let candidate = candidate.as_ref();
        let is_comparable = name.len() <= MAX_NAME_LENGTH && candidate.len().abs_diff(name.len()) <= max_distance;
        let distance = is_comparable.then(|| strsim::osa_distance(&lowercase, &candidate.to_lowercase()))?;
        (distance <= max_distance && candidate != name).then(|| (distance, candidate.to_owned()))
    };
    let closest = candidates.into_iter().filter_map(rank).min();
    closest.map(|(_, candidate)| format!("; did you mean '{candidate}'?")).unwrap_or_default()
}
