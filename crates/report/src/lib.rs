//! Turns the result files of a report folder into figures and pages. It computes no result.

use std::path::Path;

use echobench_core::Result;
use echobench_core::folder::Manifest;

/// Checks that the folder holds a report.
pub fn render(folder: &Path) -> Result<()> {
    Manifest::read(folder).map(drop)
}
