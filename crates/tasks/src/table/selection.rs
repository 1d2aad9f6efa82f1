use echobench_core::{Error, Result, ensure};

/// The places of the wanted columns among `width`. A name comes before a number that reads the same.
pub(super) fn resolve(wanted: &[&str], names: Option<&[String]>, width: usize) -> Result<Vec<usize>> {
    if wanted.is_empty() {
        return Ok((0..width).collect());
    }
    let names: Vec<&str> = names.unwrap_or_default().iter().map(String::as_str).collect();
    let mut picked = Vec::new();
    for entry in wanted.iter().map(|entry| entry.trim()) {
        let exact = names.contains(&entry);
        let is_named = |name: &str| if exact { name == entry } else { name.eq_ignore_ascii_case(entry) };
        let named: Vec<_> = (0..names.len()).filter(|column| is_named(names[*column])).collect();
        ensure!(named.len() < 2, "{} columns are named `{entry}`; pick one by its number", named.len());
        let (first, last) = entry.split_once('-').unwrap_or((entry, entry));
        match (named.first(), first.parse::<usize>(), last.parse::<usize>()) {
            (Some(column), ..) => picked.push(*column),
            (None, Ok(first), Ok(last)) => {
                ensure!(
                    0 < first && first <= last && last <= width,
                    "there is no column {entry}; the columns are numbered from 1 to {width}"
                );
                picked.extend(first - 1..last);
            }
            _ => {
                ensure!(!names.is_empty(), "there is no header to name `{entry}`; give a number from 1 to {width}");
                return Err(Error::unknown("column", entry, &names));
            }
        }
    }
    Ok(picked)
}
