//! Plans, tuning, parallel execution, statistics and result files. Nothing here knows a concrete
//! model or task.

mod case;
mod claim;
mod execute;
mod output;
mod plan;
mod record;
mod results;
mod sample;
mod search;
mod study;
pub mod tuning;

pub use case::{Case, Cost, Trial};
pub use claim::{Band, Claim};
pub use execute::execute;
pub use output::{Folder, Run, to_csv};
pub use plan::{Job, Plan};
pub use record::{Measurement, Outcome, Record};
pub use results::Results;
pub use sample::{ALPHA, Estimate, Sample, sign_test, t_quantile};
pub use study::{Context, Findings, Study, StudyInfo};
