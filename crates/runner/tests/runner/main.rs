mod execution;
mod statistics;
mod tuning;
